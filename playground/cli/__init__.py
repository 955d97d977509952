"""The `retry-playground` command."""

from playground.cli.commands import main

__all__ = ["main"]
