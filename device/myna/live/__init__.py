"""Listening to a microphone without end: the engine, its tasks and its settings."""
