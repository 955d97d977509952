"""See what an Argo Workflows retryStrategy will do before production does.

These names are the whole public Python interface. Every submodule is private.
"""

from playground.api import evaluate, load, odds, simulate
from playground.model.errors import ScenarioError

__all__ = ["ScenarioError", "evaluate", "load", "odds", "simulate"]
