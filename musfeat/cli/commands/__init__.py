"""One thin command a module, named after it and found without being imported."""
