"""The tabs that follow Attempts."""

from playground.app.views.base import Tab
from playground.app.views.tabs.compare import Compare
from playground.app.views.tabs.console import Console
from playground.app.views.tabs.findings import Findings
from playground.app.views.tabs.timeline import Timeline
from playground.app.views.tabs.what_if import WhatIf

TABS: tuple[type[Tab], ...] = (Timeline, Findings, WhatIf, Compare, Console)
