"""A visitor with no browser: actions go into a Screen, and what the browser would be sent is collected."""

import asyncio
import html
import re
from pathlib import Path

import pytest

import playground
from playground.app.renderer import Renderer
from playground.app.state import store
from playground.app.state.jobs import JobContext


class Visitor:
    def __init__(self, loop, given=None):
        self.loop = loop
        self.renderer = Renderer(JobContext(self._draw_soon), given)
        self.store = self.renderer.store
        self.html = {}
        self.commands = []
        self.state = None

    def _draw_soon(self):
        self.loop.create_task(self._draw())

    async def _draw(self):
        if update := self.renderer.update():
            self.html.update(update["regions"])
            self.commands += update["commands"]
            self.state = update["state"]

    def do(self, view, action, /, **args):
        """Act, and wait until all work that follows from it is done."""
        self.together((view, action, args))

    def together(self, *actions):
        async def act():
            for action in actions:
                self.renderer.handle(*action)
            while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
                done, _ = await asyncio.wait(tasks)
                for task in done:
                    task.cancelled() or task.result()

        self.loop.run_until_complete(act())

    def start(self, link="", own=None, latest=None):
        self.do("session", "start", link=link, own=own, latest=latest)
        return self

    def open(self, text):
        self.do("session", "open", text=text, name="file.yaml")

    def paste(self, text):
        self.do("session", "paste", text=text, revision=self.store.revision)

    def edit(self, old, new):
        assert old in self.store.scenario.manifest
        self.do("session", "edit", text=self.store.scenario.manifest.replace(old, new), revision=self.store.revision)

    def text(self, region):
        """What a region says, with no markup."""
        inline = re.sub(r"</?(code|strong|em)>", "", self.html[region])
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())

    def last_command(self, command):
        """The arguments of the last such command to the browser."""
        return next(args for name, args in reversed(self.commands) if name == command)

    @property
    def plotted(self):
        """Each attempt's request in Mi, and its outcome."""
        return [(point.request and point.request // 2**20, point.label) for point in self.renderer.picture.points]


@pytest.fixture
def new_visitor(monkeypatch):
    """Makes visitors who have not yet loaded the page."""
    monkeypatch.setattr(store, "_PAUSE", 0)
    loop = asyncio.new_event_loop()
    yield lambda given=None: Visitor(loop, given)
    loop.close()


@pytest.fixture
def visitor(new_visitor):
    """A newcomer, on the opening scenario."""
    return new_visitor().start()


@pytest.fixture(scope="session")
def example():
    """A scenario of the tests' own, so that the lessons are free to change."""
    return playground.load(Path(__file__).with_name("index.yaml").read_text(encoding="utf-8"))


@pytest.fixture
def indexer(new_visitor, example):
    """A visitor on that scenario."""
    return new_visitor(example).start()
