"""The `myna-train` command."""
