"""Viewpoints, melodic distances and pattern mining."""
