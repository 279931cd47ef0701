"""Features: the declaration, the catalogue, and one module a family."""
