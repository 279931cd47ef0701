"""Checks that tell when a score is not to be trusted."""
