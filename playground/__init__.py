"""See what an Argo Workflows retryStrategy will do before production does.

These names are the whole public Python interface. Every submodule is private.
"""

from typing import TYPE_CHECKING

__all__ = ["ScenarioError", "evaluate", "load", "simulate"]

if TYPE_CHECKING:
    from playground.api import ScenarioError, evaluate, load, simulate
else:

    def __getattr__(name: str) -> object:
        """The core is imported when one of the names is first used, so a command imports only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from playground import api

        globals().update({each: getattr(api, each) for each in __all__})
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
