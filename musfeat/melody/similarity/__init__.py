"""Distances between melodies, and the search for the nearest."""
