"""`python -m playground` is the `retry-playground` command."""

from playground.cli import main

main(prog_name="retry-playground")
