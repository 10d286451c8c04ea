"""Judges utterances against a grammar, and gives intents and slots."""
