"""The tabs that follow Attempts."""

from playground.app.tabs.compare import Compare
from playground.app.tabs.console import Console
from playground.app.tabs.findings import Findings
from playground.app.tabs.timeline import Timeline
from playground.app.tabs.what_if import WhatIf
from playground.app.view import Tab

TABS: tuple[type[Tab], ...] = (Timeline, Findings, WhatIf, Compare, Console)
