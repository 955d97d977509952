"""The tabs under the plot. To add one, write a `Tab` and its template, and list it in `TABS`."""

from playground.app.views.base import Tab
from playground.app.views.tabs.attempts import Attempts
from playground.app.views.tabs.compare import Compare
from playground.app.views.tabs.console import Console
from playground.app.views.tabs.findings import Findings
from playground.app.views.tabs.odds import OddsTab
from playground.app.views.tabs.timeline import Timeline
from playground.app.views.tabs.what_if import WhatIf

TABS: tuple[type[Tab], ...] = (Attempts, Timeline, Findings, WhatIf, OddsTab, Compare, Console)
