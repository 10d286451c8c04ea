"""Alignment, state tying and GMM-HMM training."""
