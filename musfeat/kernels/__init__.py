"""Learned features: small note patterns (kernels), of which a piece is a sparse sum."""
