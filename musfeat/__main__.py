"""`python -m musfeat`."""

from musfeat.cli.main import main

main()
