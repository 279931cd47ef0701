"""Reading, writing and splitting Orange tables."""
