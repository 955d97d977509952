import pytest

from playground.cluster import quantity
from playground.cluster.kubelet import Kubelet
from playground.model.records import Pod
from playground.model.scenario import FailureRule, Outcome, Scenario

OOM, EXIT = Outcome.of("oom"), Outcome.of("exit")


def kubelet(*rules, **settings):
    return Kubelet(Scenario("", failures=rules, **settings))


def pod(requests=None, limits=None, deadline=None):
    memory = (requests or {}).get("memory")
    return Pod(
        "p", requests or {}, limits or {}, "", (), {}, {}, deadline, memory and quantity.parse(memory).value, None
    )


def start(node, what=None, **changes):
    call = {"template": "work", "step": "a", "item": None, "site": "wf.a", "now": 100, "cut_off": None}
    return node.start(what or pod(), **call | changes)


def kinds(fates):
    return [fate.played.outcome.kind for fate in fates]


@pytest.mark.parametrize(
    ("call", "index"),
    [
        ({"item": 0}, 0),
        ({"item": 0, "step": "b"}, 1),
        ({}, 2),
        ({"site": "x"}, 3),
        ({"site": "x", "template": "y"}, None),
    ],
)
def test_the_first_rule_whose_selectors_all_match_is_followed(call, index):
    node = kubelet(
        FailureRule(step="a", item=0),
        FailureRule(item=0),
        FailureRule(site="wf.a"),
        FailureRule(template="work"),
        FailureRule(item=0),
    )
    assert start(node, **call).played.rule == index


def test_each_call_site_keeps_its_own_place_unless_the_rule_is_shared():
    for shared, expected in ((False, ["oom", "oom", "exit", "success"]), (True, ["oom", "exit", "success", "success"])):
        node = kubelet(FailureRule(sequence=(OOM, EXIT), shared=shared))
        assert kinds(start(node, site=site) for site in "abaa") == expected


def test_only_what_follows_the_recorded_sequence_is_assumed():
    node = kubelet(FailureRule(sequence=(OOM,), assumed=True))
    assert [(played.position, played.assumed) for played in (start(node).played, start(node).played)] == [
        (0, False),
        (None, True),
    ]


def test_a_pod_with_no_room_waits_and_takes_no_outcome():
    node = kubelet(FailureRule(sequence=(OOM,)), node_memory="1Gi")
    waiting = start(node, pod({"memory": "1025Mi"}, deadline=5))
    assert (waiting.ends_at, waiting.played.override, waiting.status.phase) == (None, "no-room", "Pending")
    assert kinds([start(node, pod({"memory": "1Gi"}))]) == ["oom"]


@pytest.mark.parametrize(
    ("deadline", "cut_off", "ends_at", "override"),
    [
        (10, 110, 110, ""),
        (9, None, 109, "deadline"),
        (None, 104, 104, "cut-off"),
        (5, 104, 104, "cut-off"),
        (4, 104, 104, "deadline"),
    ],
)
def test_the_earlier_deadline_acts(deadline, cut_off, ends_at, override):
    fate = start(kubelet(), pod(deadline=deadline), cut_off=cut_off)
    assert (fate.ends_at, fate.played.override, fate.status.main.exit_code) == (
        ends_at,
        override,
        143 if override else 0,
    )


@pytest.mark.parametrize(
    ("has", "kind"),
    [
        (pod({"memory": "1Gi"}), "oom"),
        (pod({"memory": "1Gi"}, {"memory": "2Gi"}), "exit"),
        (pod({"memory": "2Gi"}, {"ephemeral-storage": "1Gi"}), "evicted"),
        (pod(), "exit"),
    ],
)
def test_a_pod_with_less_than_it_needs_fails_and_keeps_its_place(has, kind):
    node = kubelet(FailureRule(sequence=(Outcome.of("exit", 7),), needs={"memory": "2Gi", "ephemeral-storage": "5Gi"}))
    first = start(node, has)
    assert (first.ends_at, first.played.needs_memory) == (107, 2**31)
    assert kinds([first, start(node)]) == [kind, "success" if kind == "exit" else "exit"]


def test_a_rule_is_found_for_a_suspend_without_taking_an_outcome():
    rule = FailureRule(template="work", sequence=(OOM,), resume=60)
    node = kubelet(rule)
    assert (node.rule_for("work", None, None, "wf.a"), node.rule_for("other", None, None, "wf.a")) == (rule, None)
    assert kinds([start(node)]) == ["oom"]
