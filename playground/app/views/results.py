"""The tab bar under the plot, and the selected tab."""

from playground.app.state.store import Store
from playground.app.views.base import Tab, View
from playground.app.views.tabs import TABS


class Results(View):
    name = "results"
    template = "results.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.tabs = {tab.name: tab(store) for tab in TABS}

    def reset(self) -> None:
        view = self.store.scenario.view
        self.store.tab_parts = {view.tab: view.part}
        if any(tab.name == view.tab for tab in TABS):
            self.store.result_tab = view.tab

    @property
    def selected(self) -> Tab:
        return self.tabs[self.store.result_tab]

    def on_tab(self, name: str) -> None:
        if name in self.tabs:
            self.store.result_tab = name
