"""The `retry-playground` command."""

import gc

from playground.support.work import uncollected

with uncollected():
    from playground.cli.commands import main

    gc.freeze()  # modules last as long as the process, so no collection need ever look through them

__all__ = ["main"]
