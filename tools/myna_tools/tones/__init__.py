"""Trains the tone classifier and tone HMMs."""
