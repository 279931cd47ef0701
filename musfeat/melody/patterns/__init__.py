"""Repeated patterns: finding them, ranking them, and keeping them as a dictionary."""
