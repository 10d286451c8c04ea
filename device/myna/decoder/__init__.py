"""Turns a stream of samples into utterances, each with its best sentences."""
