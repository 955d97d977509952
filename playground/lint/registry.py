"""The list of lint rules. Findings with the same severity and line are reported in this order."""

from importlib import import_module

from playground.lint.rule import Rule

_MODULES = ("no_limit",)

RULES: tuple[Rule, ...] = tuple(import_module(f"playground.lint.rules.{name}").RULE for name in _MODULES)
