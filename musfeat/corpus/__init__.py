"""Finding the pieces of a source, with their labels and groups."""
