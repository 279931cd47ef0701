"""What a model has learned, and what a table holds."""
