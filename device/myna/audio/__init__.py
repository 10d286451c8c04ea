"""Samples from files and microphones."""
