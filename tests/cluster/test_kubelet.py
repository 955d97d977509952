import pytest

from playground.cluster import quantity
from playground.cluster.kubelet import Kubelet
from playground.model.pod_summary import HostRule, InPlaceRetries, PodSummary
from playground.model.records import Pod
from playground.model.scenario import FailureRule, Outcome, Scenario

OOM, EXIT = Outcome.of("oom"), Outcome.of("exit")
TRY = Outcome("exit", 1, container="main")


def kubelet(*rules, **settings):
    return Kubelet(Scenario("", failures=rules, **settings))


def pod(requests=None, limits=None, deadline=None, **summary):
    memory = (requests or {}).get("memory")
    request = memory and quantity.parse(memory).value
    return Pod("p", requests or {}, limits or {}, "img", (), {}, {}, deadline, request, None, PodSummary(**summary))


def start(node, what=None, **changes):
    call = {"template": "work", "step": "a", "item": None, "site": "wf.a", "now": 100, "cut_off": None}
    return node.start(what or pod(), **call | changes)


def kinds(plans):
    return [plan.played.outcome.kind for plan in plans]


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
    plan = start(kubelet(), pod(deadline=deadline), cut_off=cut_off)
    assert (plan.ends_at, plan.played.override, plan.status.containers[1].exit_code) == (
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


def timeline(events):
    return [(event.at - 100, event.status.phase, event.task_result, event.waits_for) for event in events]


RUNS = (0, "Running", "incomplete", "")


@pytest.mark.parametrize(
    ("outcome", "events"),
    [
        (EXIT, [RUNS, (10, "Failed", "complete", "")]),
        (Outcome.of("lost"), [RUNS, (10, "Deleted", "incomplete", "")]),
        (Outcome("deleted", 143), [RUNS, (10, "Running", "incomplete", ""), (10, "Deleted", "complete", "")]),
        (Outcome("oom", 137, container="wait"), [RUNS, (10, "Failed", "incomplete", "")]),
        (Outcome("evicted", None), [(0, "Running", "none", ""), (10, "Failed", "none", "")]),
        (Outcome.of("rejected"), [(0, "Pending", "none", ""), (10, "Failed", "none", "")]),
        (Outcome.of("image-pull"), [(0, "Pending", "incomplete", "image")]),
        (
            Outcome("success", 0, pending=60),
            [(0, "Pending", "none", "node"), (60, "Running", "incomplete", ""), (70, "Succeeded", "complete", "")],
        ),
    ],
)
def test_the_timeline_of_an_outcome(outcome, events):
    assert timeline(start(kubelet(FailureRule(then=outcome))).events) == events


def test_a_pods_own_deadline_starts_after_its_wait_and_argos_does_not():
    node = kubelet(FailureRule(then=Outcome("success", 0, pending=60)))
    assert (start(node, pod(deadline=5)).ends_at, start(node, cut_off=130).ends_at) == (165, 160)


def test_a_daemon_serves_until_it_is_stopped():
    node = kubelet()
    plan = start(node, daemon=True)
    assert (plan.ends_at, timeline(node.stop(plan, 150))) == (None, [(51, "Failed", "complete", "")])


def test_stopping_deletes_a_pod_that_waits_and_leaves_one_that_has_ended():
    node = kubelet(FailureRule(then=Outcome("success", 0, pending=60)))
    plan = start(node)
    assert (timeline(node.stop(plan, 110)), node.stop(plan, 170)) == ([(11, "Deleted", "none", "")], ())


@pytest.mark.parametrize(
    ("rules", "avoid", "host"),
    [
        ((), (), "node-1"),
        ((), ("node-1",), "node-2"),
        ((), ("node-1", "node-2", "node-3"), None),
        ((HostRule(excluded=("node-1",)),), ("node-2",), "node-3"),
        ((HostRule(only=("node-2",)),), ("node-2",), None),
        ((HostRule(only=("gpu-7",)),), ("node-1",), None),
        ((HostRule(), HostRule()), ("node-1",), "node-1"),
    ],
)
def test_a_pod_takes_the_first_host_that_it_is_allowed(rules, avoid, host):
    plan = start(kubelet(node_count=3), pod(host_rules=rules), avoid_hosts=avoid)
    assert (plan.host, plan.played.override) == (host, "" if host else "no-host")


def test_a_pod_level_limit_caps_main():
    node = kubelet(FailureRule(needs={"memory": "2Gi"}))
    assert kinds(
        [start(node, pod({"memory": "1Gi"}, pod_level_limits={"memory": limit})) for limit in ("1Gi", "2Gi")]
    ) == [
        "oom",
        "success",
    ]


@pytest.mark.parametrize(
    ("retries", "rule", "kind", "tries", "seconds"),
    [
        (InPlaceRetries(3, 5), FailureRule(sequence=(TRY, TRY)), "success", 3, 40),
        (InPlaceRetries(1, 5), FailureRule(sequence=(TRY,)), "exit", 1, 10),
        (InPlaceRetries(3), FailureRule(sequence=(TRY, OOM)), "oom", 2, 20),
        (InPlaceRetries(3), FailureRule(sequence=(TRY, Outcome.of("rejected"))), "exit", 3, 30),
        (InPlaceRetries(10**9), FailureRule(then=TRY), "exit", 10**9, 10**10),
        (InPlaceRetries(3, 5), FailureRule(then=EXIT), "exit", 1, 10),
        (InPlaceRetries(0), FailureRule(then=EXIT), "success", 0, 0),
        (InPlaceRetries(2, None), FailureRule(), "exit", 0, 0),
    ],
)
def test_a_container_set_reruns_its_command_in_place(retries, rule, kind, tries, seconds):
    plan = start(kubelet(rule), pod(in_place_retries=retries))
    assert (plan.played.outcome.kind, plan.played.tries, plan.ends_at - 100) == (kind, tries, seconds)
