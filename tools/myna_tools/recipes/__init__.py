"""Whole runs, from corpora to a model's folder."""
