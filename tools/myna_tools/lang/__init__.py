"""Languages: their phones, lexicons and language models."""
