"""Fitted models, and the folder that they are stored in."""
