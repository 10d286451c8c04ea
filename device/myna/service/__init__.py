"""The daemon: `myna serve`."""
