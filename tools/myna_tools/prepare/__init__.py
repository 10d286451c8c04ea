"""Records, checks and stores speech for training."""
