"""Reads, splits and synthesises speech corpora."""
