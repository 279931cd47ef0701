"""Learned features: small kernels under which music is a sparse sum."""
