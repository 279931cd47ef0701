"""Trains the models that ship inside the package. Each module runs alone."""
