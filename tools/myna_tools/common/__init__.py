"""Running work on several cores and machines."""
