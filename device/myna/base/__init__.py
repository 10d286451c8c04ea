"""Errors, arrays, the C binding, events, and reading and writing text files."""
