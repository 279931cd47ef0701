"""The engine behind `extract`: from a request, through workers and a checkpoint, to a table."""
