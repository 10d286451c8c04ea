"""The neural networks and their training."""
