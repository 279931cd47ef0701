"""The steps that the commands run, as Python functions."""
