"""The node table."""

from playground.argo.controller.state.budget import RunBudget
from playground.argo.controller.state.nodes import CallSite, LiveNode, fnv32
from playground.argo.controller.state.table import NodeTable
from playground.argo.controller.state.worklist import WorkItem


def node(name, template="", parent=None):
    return LiveNode(name, CallSite(name), WorkItem(None), parent=parent, template=template)


def test_the_hash_is_fnv_1a():
    assert [fnv32(text) for text in ("", "foobar", "deadline-zero(0)")] == [0x811C9DC5, 0xBF9CF968, 429435025]


def test_a_hash_does_not_depend_on_the_parent():
    assert {node("foobar", parent=parent).name_hash for parent in (None, node("foo"), node("other"))} == {0xBF9CF968}


def test_pod_names():
    names = map(NodeTable("wf", RunBudget()).pod_name_of, (node("wf", "a"), node("foobar", "a"), node("foobar")))
    assert list(names) == ["wf", "wf-a-3214735720", "wf-3214735720"]
