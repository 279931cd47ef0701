"""The steps of `musfeat similar`."""
