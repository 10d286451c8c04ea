"""Hears and grades Mandarin tones."""
