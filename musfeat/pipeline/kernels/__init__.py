"""The steps of `musfeat kernels`."""
