"""Desktop tools that train and export Myna's models."""
