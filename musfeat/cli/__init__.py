"""The command line. The only importer of click and tqdm."""
