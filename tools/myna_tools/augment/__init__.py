"""Makes more kinds of speech out of the speech at hand."""
