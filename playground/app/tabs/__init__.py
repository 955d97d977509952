"""The tabs that follow Attempts, and the card that turns a scenario into a lesson."""

from playground.app.view import Tab, View

TABS: tuple[type[Tab], ...] = ()

LESSON_CARD: type[View] | None = None
"""Drawn in place of the title and notes when the scenario has a `lesson`."""
