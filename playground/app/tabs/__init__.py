"""The tabs that follow Attempts, and the card that turns a scenario into a lesson."""

from playground.app.tabs.compare import Compare
from playground.app.tabs.console import Console
from playground.app.tabs.findings import Findings
from playground.app.tabs.lesson import LessonCard
from playground.app.tabs.timeline import Timeline
from playground.app.tabs.what_if import WhatIf
from playground.app.view import Tab, View

TABS: tuple[type[Tab], ...] = (Timeline, Findings, WhatIf, Compare, Console)

LESSON_CARD: type[View] | None = LessonCard
"""Drawn in place of the title and notes when the scenario has a `lesson`."""
