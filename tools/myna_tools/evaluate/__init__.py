"""Measures a model's accuracy."""
