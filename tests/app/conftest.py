"""A visitor with no browser: actions go into a Renderer, and what the browser would be sent is collected."""

import asyncio
import html
import re
import selectors
from pathlib import Path

import pytest

import playground
from playground.app.renderer import Renderer
from playground.app.state.jobs import JobContext


class FastForwardLoop(asyncio.SelectorEventLoop):
    """An event loop with a virtual clock, which jumps ahead where a real one would sleep."""

    def __init__(self):
        self._now = 0.0
        selector = selectors.DefaultSelector()
        poll = selector.select

        def select(timeout):
            self._now += timeout or 0
            return poll(0)

        selector.select = select
        super().__init__(selector)

    def time(self):
        return self._now


class Visitor:
    def __init__(self, loop, served=None):
        self.loop = loop
        self.renderer = Renderer(JobContext(self.update_soon), served)
        self.store = self.renderer.store
        self.html = {}
        self.commands = []
        self.state = None
        self.editor_text = ""  # the last text that Python has put in the editor
        self.on_update = lambda update: None

    def update_soon(self):
        self.loop.create_task(self._update())

    async def _update(self):
        if update := self.renderer.update():
            self.on_update(update)
            self.html.update(update["regions"])
            self.commands += update["commands"]
            self.state = update["state"]
            for step in update["steps"]:
                self.editor_text = step.get("text", self.editor_text)

    def do(self, view, action, /, **args):
        """Act, and wait until all work that follows from it is done."""
        self.together((view, action, args))

    def together(self, *actions):
        async def act():
            for action in actions:
                self.renderer.handle(*action)

        self.run(act())

    def run(self, coroutine):
        """Run a coroutine, and then every task that it has led to."""
        result = self.loop.run_until_complete(coroutine)
        while tasks := asyncio.all_tasks(self.loop):
            done, _ = self.loop.run_until_complete(asyncio.wait(tasks))
            for task in done:
                task.cancelled() or task.result()
        return result

    def wait(self, seconds):
        self.run(asyncio.sleep(seconds))

    def start(self, link="", own=None, latest=None):
        self.do("session", "start", link=link, own=own, latest=latest)
        return self

    def open(self, text):
        self.do("session", "open", text=text, name="file.yaml")

    def paste(self, text):
        """Paste over the whole manifest."""
        revision, draft = self.store.editor.revision, f"pasted-{len(self.commands)}"
        self.do("session", "edit", text=text, revision=revision, typing=False, pasted=True, draft=draft)

    def edit(self, old, new):
        assert old in self.store.scenario.manifest
        self.do(
            "session", "edit", text=self.store.scenario.manifest.replace(old, new), revision=self.store.editor.revision
        )

    def undo(self):
        self.do("history", "undo")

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
        return [(point.request and point.request // 2**20, point.label) for point in self.renderer.plot_data.points]


@pytest.fixture
def no_trials(monkeypatch):
    """Leaves out the findings' trial runs, which take most of the time of a test that does not look at them."""

    def own_findings(run, _):
        yield ""
        return run.result.findings

    monkeypatch.setattr("playground.app.state.store._all_findings", own_findings)


@pytest.fixture
def new_visitor():
    """Makes visitors who have not yet loaded the page."""
    loop = FastForwardLoop()
    yield lambda served=None: Visitor(loop, served)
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
