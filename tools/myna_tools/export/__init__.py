"""Writes TFLite networks and model folders."""
