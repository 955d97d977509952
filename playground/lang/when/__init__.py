"""The `when` of a step or task: govaluate's language, with every bare word taken as a string."""

from playground.lang.when.condition import should_execute
from playground.lang.when.tracing import trace

__all__ = ["should_execute", "trace"]
