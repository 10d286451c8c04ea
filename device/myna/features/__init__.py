"""Samples to log mel frames, cepstra and pitch, through the C core."""
