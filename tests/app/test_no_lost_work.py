"""A stateful property test of the history and the drafts.

Both halves are real: Python's Renderer, and static/js/sync.js under the Node that comes with Playwright. Between them
are two queues that the test empties when it likes, so replies can be as slow as it likes.
"""

import json
import re
import subprocess
from collections import deque
from dataclasses import replace
from itertools import count
from pathlib import Path

import playwright
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from playground.analysis.lesson import with_start
from playground.model.scenario import FailureRule, Lesson, Outcome, Scenario
from playground.scenario.file import links
from playground.scenario.file.format import dump, from_data
from playground.scenario.files import pruned
from playground.scenario.reader import read

NODE = next((Path(playwright.__file__).parent / "driver").glob("node*"))
STAND_IN = Path(__file__).parents[1] / "js" / "browser_stand_in.js"

FIELDS = {"node_memory": "source", "defaults": "source", "pattern": "source", "needs": "failures"}
FIELD_TEXTS = ["16", "16 Gi", "3Gi", "(", "", "spec: {parallelism: 2}  # ours", "spec: [\n"]
CLICKS = [
    ("failures", "add", {"kind": "oom"}),
    ("failures", "clear", {}),
    ("header", "release", {"value": "3.7"}),
    ("header", "release", {"value": "4.0"}),
    ("compare", "keep", {}),
]
ACTIONS = st.one_of(
    st.tuples(st.just("click"), st.sampled_from(CLICKS)),
    st.tuples(st.just("fill"), st.tuples(st.sampled_from(sorted(FIELDS)), st.sampled_from(FIELD_TEXTS))),
    st.tuples(st.just("paste"), st.tuples(st.sampled_from(["revision", "other", "broken", "scenario file"]))),
    st.tuples(st.just("open"), st.tuples(st.sampled_from(["file", "link", "lesson"]))),
    st.tuples(st.just("show"), st.tuples(st.sampled_from(["", "notes.yaml"]))),
    st.tuples(st.sampled_from(["type", "type", "delete_all", "remove_outcome"]), st.just(())),
)


def workflow(number):
    return (
        f"kind: Workflow\nmetadata: {{name: workflow-{number}}}\nspec:\n  entrypoint: work\n  templates:\n"
        "  - name: work\n    retryStrategy: {limit: 2}\n    container: {image: a, command: [a]}\n"
    )


def scenario(number, **fields):
    failures = (FailureRule("work", sequence=(Outcome.of("exit"),) * 2),)
    return Scenario(workflow(number), failures=failures, files={"notes.yaml": "# notes\n"}, **fields)


def workflow_of(draft):
    """Which workflow a draft holds, or None for stray typing."""
    return (re.findall(r"workflow-\d+", draft["scenario"]["manifest"]) or [None])[0]


class Visit(RuleBasedStateMachine):
    def __init__(self, node, new_visitor):
        super().__init__()
        self.node, self.new_visitor = node, new_visitor
        self.numbers = count(1)
        self.requests, self.replies = deque(), deque()
        self.workflows = {}  # by the id of a stored draft
        self.in_browser("newVisitor")
        self.load()

    def in_browser(self, *command):
        print(json.dumps(command), file=self.node.stdin, flush=True)
        self.browser = json.loads(self.node.stdout.readline())
        self.requests += self.browser["sent"]
        for kept, stored in self.browser["saidToBeKept"]:
            assert kept in [draft["scenario"] for draft in stored]

    def load(self, link=""):
        self.requests.clear()
        self.replies.clear()
        self.last_typed = None
        self.visitor = self.new_visitor(scenario(0, lesson=Lesson(task="Try it.")))
        self.visitor.on_update = lambda update: self.replies.append({"ack": update["ack"], "steps": update["steps"]})
        self.in_browser("load", link)
        self.settle()

    def listed(self):
        unstored = self.browser["unstored"]
        return unstored + [one for one in self.browser["stored"] if all(one["id"] != each["id"] for each in unstored)]

    # What the visitor does

    def click(self, view, action, args, once=False):
        self.last_typed = None
        self.in_browser("send", view, action, args, once)

    def show(self, file):
        self.in_browser("send", "files", "show", {"value": file}, False)

    def fill(self, field, text):
        self.click(FIELDS[field], field, {"value": text})

    def remove_outcome(self):
        """A double click on the first Remove that the page shows."""
        rules = from_data(self.browser["current"]["scenario"]).failures
        for _ in range(2 if rules and rules[0].sequence else 0):
            self.click("failures", "remove", {"position": 0, "length": len(rules[0].sequence)}, once=True)

    def edit(self, text, pasted=False):
        is_opening = any(request["action"] in ("open", "open_link") for request in self.requests)
        self.last_typed = None if is_opening or text.startswith("scenario:") else (self.browser["file"], text)
        self.in_browser("edit", text, pasted)

    def type(self):
        self.edit(f"{self.browser['text']}# {next(self.numbers)}\n")

    def delete_all(self):
        self.edit("")

    def paste(self, what):
        number = next(self.numbers)
        texts = {
            "revision": f"{self.browser['text']}# revised {number}\n",
            "other": workflow(number),
            "broken": workflow(number) + "[\n",
            "scenario file": dump(scenario(number)),
        }
        self.edit(texts[what], pasted=True)

    def open(self, what):
        opened = scenario(next(self.numbers), lesson=Lesson(task="Try it.") if what == "lesson" else None)
        if what == "link":
            self.click("session", "open_link", {"link": links.encode(opened)})
        else:
            self.click("session", "open", {"text": dump(opened), "name": "file.yaml"})

    @rule(actions=st.lists(ACTIONS, min_size=1, max_size=3))
    def act_without_waiting(self, actions):
        for name, args in actions:
            getattr(self, name)(*args)

    @rule(action=st.sampled_from(["undo", "redo"]))
    def move_in_history(self, action):
        self.click("history", action, {})

    @precondition(listed)
    @rule(index=st.integers(0, 3))
    def restore_draft(self, index):
        self.last_typed = None
        self.in_browser("restore", index % len(self.listed()))

    @precondition(listed)
    @rule(index=st.integers(0, 3))
    def discard_draft(self, index):
        self.in_browser("discard", index % len(self.listed()))
        self.workflows = {}

    # The connection and the storage

    @precondition(lambda self: self.requests)
    @rule(how_many=st.integers(1, 3))
    def deliver_requests(self, how_many):
        batch = [self.requests.popleft() for _ in range(min(how_many, len(self.requests)))]
        self.visitor.together(*((one["view"], one["action"], one["args"], one["number"]) for one in batch))

    @precondition(lambda self: self.replies)
    @rule()
    def deliver_reply(self):
        self.in_browser("receive", self.replies.popleft())

    @rule(capacity=st.sampled_from([0, 1_000, None]))
    def limit_storage(self, capacity):
        self.in_browser("limitStorage", capacity)

    # What must hold

    def settle(self):
        """Once every message has arrived, the editor, the draft and Python agree, and the last typing is there."""
        while self.requests:
            self.deliver_requests(1)
        while self.replies:
            self.deliver_reply()
            self.no_draft_replaces_another()
        current = self.visitor.store.scenario
        assert from_data(self.browser["current"]["scenario"]) == current
        assert self.browser["text"] == current.text_of(self.browser["file"])
        assert self.browser["file"] == self.visitor.store.editor.file
        assert self.last_typed in (None, *current.texts.items())
        return current

    @rule()
    def wait_for_replies(self):
        self.settle()

    def teardown(self):
        self.settle()

    @rule(action=ACTIONS)
    def undo_and_redo_take_an_action_whole(self, action):
        before = self.settle()
        self.visitor.wait(seconds=10)
        getattr(self, action[0])(*action[1])
        after = self.settle()
        for move, expected in (("undo", before), ("redo", after)) if after != before else ():
            self.move_in_history(move)
            assert self.settle() == expected

    @rule(field=st.sampled_from(["node_memory", "defaults", "pattern"]), text=st.sampled_from(FIELD_TEXTS))
    def typing_survives_share_save_and_reload(self, field, text):
        self.settle()
        self.fill(field, text)
        before = self.settle()
        self.visitor.together(("session", "save", {}), ("session", "share_link", {"base": "http://localhost/"}))
        assert with_start(read(self.visitor.last_command("download")["text"])) == pruned(before)
        assert read(self.visitor.last_command("share")["text"]) == pruned(before)
        self.load()
        assert self.visitor.store.scenario == before
        source = self.visitor.renderer.views["source"]
        assert source.field(field, {}, source.context()["settings"][field]).text == text

    @rule(with_link=st.booleans())
    def reload_at_once(self, with_link):
        """What is in the editor comes back, even if Python never got it. Over a link, it is one Undo away."""
        text, file = self.browser["text"], self.browser["file"]
        self.load(links.encode(replace(scenario(next(self.numbers)), title="Linked")) if with_link else "")
        if with_link:
            self.move_in_history("undo")
        assert self.settle().text_of(file) == text

    @invariant()
    def an_edit_is_stored_or_reported(self):
        current = self.browser["current"]
        if current["edited"] and current["scenario"]["manifest"].strip():
            assert current["scenario"] in [draft["scenario"] for draft in self.listed()]

    @invariant()
    def no_draft_replaces_another(self):
        workflows = {draft["id"]: name for draft in self.browser["stored"] if (name := workflow_of(draft))}
        assert all(workflows.get(id, name) == name for id, name in self.workflows.items())
        assert {*self.workflows.values()} <= {*map(workflow_of, self.listed())}
        self.workflows = workflows


@pytest.fixture
def node():
    with subprocess.Popen([NODE, STAND_IN], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield process


def test_no_work_is_lost(node, new_visitor, no_trials):
    quick = settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=25,
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Visit(node, new_visitor), settings=quick)
