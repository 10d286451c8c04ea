"""A model's folder: its scorers, lexicon and calibration."""
