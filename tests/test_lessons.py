"""Each lesson in examples/ does what its text says."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import playground
from playground import lint
from playground.analysis import expect
from playground.chance import sampler
from playground.explain.summary import summarise
from playground.model.releases import RELEASES
from playground.model.scenario import FailureRule, Outcome
from playground.scenario.file.format import with_alternative
from playground.support import words
from playground.support.work import run_to_end
from playground.tuning.tuner import Tuner
from tests.helpers.what_if import risks_of, usual_endings

ROOT = Path(__file__).parents[1]
FILES = {file.stem.partition("-")[2]: file for file in sorted((ROOT / "examples").glob("*.yaml"))}
RELEASED = [name for name, release in RELEASES.items() if release.released]

# The warnings and errors of each lesson as it starts, and of its solution
FINDINGS = {
    "limit-counts-retries": ([], []),
    "backoff-grows": ([], []),
    "no-limit": (["never-ends", "no-limit"], []),
    "max-duration": (["max-duration-cuts-retries"], []),
    "failed-or-error": ([], []),
    "policy-and-expression": (["policy-skips-failure"], []),
    "exit-code-is-text": (["string-vs-number"], []),
    "message-changes": (["message-never-matches"], []),
    "three-deadlines": ([], ["deadline-cuts-retries"]),
    "wrong-place": (["setting-has-no-effect"], []),
    "continue-on": (["continue-on-hides-failure"], []),
    "fail-fast": (["fail-fast-cuts-retries"], []),
    "hook-taken-for-attempt": (["hook-taken-for-attempt"], []),
    "outputs-of-retries": (["run-error"], []),
    "variable-in-resources": ([], []),
    "broken-patch": (["expression-broken", "patch-broken"], []),
    "request-and-limit": (["limit-not-raised", "pod-refused"], []),
    "memory-that-forgets": (["memory-falls"], []),
    "five-ways-to-grow": ([], []),
    "137-is-not-always-oom": (["memory-falls"], ["memory-falls"]),
    "sharded-scan": ([], []),
    "retries-multiply": (["retries-multiply"], []),
    "retry-nobody-asked-for": (["retries-multiply"], []),
    "exit-code-that-is-not-there": (["no-exit-code", "tag-left-as-text"], []),
    "node-dies": ([], []),
    "quota-forgets-the-oom": (["quota-wait-forgets-oom"], []),
    "pending-timeout": (["pending-never-times-out"], []),
    "argo-retry-starts-again": ([], []),
    "lock-held-through-backoff": ([], []),
    "what-counting-ooms-saves": ([], []),
}


class Run:
    def __init__(self, scenario):
        self.scenario = scenario
        self.result = playground.simulate(scenario)
        self.phase = self.result.phase
        self.summary = summarise(self.result)
        self.time = words.duration(self.result.duration)

    def pods(self, template=None, item=None):
        pods = (node for node in self.result.nodes if node.pod)
        return [pod for pod in pods if template in (None, pod.template) and item in (None, pod.item)]

    def sizes(self, item=None):
        return [pod.pod.requests["memory"] for pod in self.pods(item=item)]

    def waits(self):
        return [pod.attempt.decision.waited for pod in self.pods()[:-1]]

    def edited(self, old, new):
        assert old in self.scenario.manifest
        return self.but(manifest=self.scenario.manifest.replace(old, new))

    def but(self, **changes):
        return Run(replace(self.scenario, **changes))

    def solved(self):
        return Run(with_alternative(self.scenario, self.scenario.lesson.solution))

    def compared(self):
        return {one.title: Run(with_alternative(self.scenario, one)) for one in self.scenario.compare}

    def what_if(self, template):
        return usual_endings(self.scenario, template)

    def findings(self):
        return run_to_end(lint.complete(self.scenario, self.result))

    def warnings(self):
        return sorted({finding.code for finding in self.findings() if finding.severity != "note"})

    def passes(self):
        goal = self.scenario.expect
        result = self.result if goal.findings is None else replace(self.result, findings=self.findings())
        if not all(check.passed for check in expect.check(goal, result)):
            return False
        return all(check.passed for check in run_to_end(expect.check_cases(goal, self.scenario)))

    @property
    def answer(self):
        return self.scenario.lesson.choices[self.scenario.lesson.answer - 1]

    def says(self, phrase):
        lesson = self.scenario.lesson
        return phrase in f"{self.scenario.notes} {lesson.why} {lesson.task}"


@cache
def start(name):
    return Run(playground.load(FILES[name].read_text(encoding="utf-8")))


each_lesson = pytest.mark.parametrize("name", FILES)


def test_the_lessons_are_numbered_in_order_and_each_has_its_test_and_its_link():
    assert [int(file.name[:2]) for file in FILES.values()] == list(range(1, len(FILES) + 1))
    assert [name for name in FILES if f"test_{name.replace('-', '_')}" not in globals()] == []
    links = re.findall(r"\(\.\./examples/(.*?)\)", (ROOT / "docs" / "retry-rules.md").read_text(encoding="utf-8"))
    assert set(links) == {file.name for file in FILES.values()}


@each_lesson
def test_the_lesson_has_all_its_parts(name):
    parts = vars(start(name).scenario.lesson)
    assert {part for part, value in parts.items() if not value} <= {"keep", "start"}


@each_lesson
def test_findings(name):
    assert (start(name).warnings(), start(name).solved().warnings()) == FINDINGS[name]


CHEATS = {
    "more retries": (r"limit: \d+", "limit: 20"),
    "one retry": (r"limit: \d+", "limit: 1"),
    "no retries": (r"limit: \d+", "limit: 0"),
    "much memory": (r"(?m)^( +memory: ).*", r"\g<1>12Gi"),
    "no expression": (r"(?m)^ +expression: (?!>|steps).*\n", ""),
    "no conditions": (r"(?m)^ +when: .*\n", ""),
}


@each_lesson
def test_the_task_is_not_solved_by_a_blunt_change(name):
    run = start(name)
    texts = {cheat: re.sub(*change, run.scenario.manifest) for cheat, change in CHEATS.items()}
    solving = [
        cheat for cheat, text in texts.items() if text != run.scenario.manifest and run.but(manifest=text).passes()
    ]
    assert solving == []


def test_limit_counts_retries():
    run = start("limit-counts-retries")
    assert run.answer == f"{run.summary.pods} pods"
    assert [pod.attempt.index for pod in run.pods()] == [0, 1, 2]
    assert run.says(f"`{run.result.message}`")


def test_backoff_grows():
    run = start("backoff-grows")
    assert run.answer == f"{run.waits()[-1]} s"
    assert run.says("{} s, {} s, {} s".format(*run.waits()))
    assert run.says("{} s, then {} s, then {} s".format(*run.solved().waits()))
    fraction = run.edited("factor: 2", 'factor: "1.5"')
    assert (fraction.but(failures=()).phase, fraction.phase) == ("Succeeded", "Error")


def test_no_limit():
    run = start("no-limit")
    assert (run.answer, run.result.unfinished.reason) == ("It retries at once, for ever", "endless")
    assert run.says(f"a new pod every {run.pods()[1].started_at} s")
    assert run.solved().waits() == [300] * 3


def test_max_duration():
    run = start("max-duration")
    assert run.answer == f"{run.summary.pods} attempts"
    assert run.says(f"ends at {words.duration(run.pods()[-1].finished_at)} and its wait would end at {run.time}")
    assert run.says("waits of {}, {}, {}, {} and {} minutes".format(*(wait // 60 for wait in run.solved().waits())))
    slow = Outcome.of("success", 600)
    assert run.but(failures=(FailureRule(then=slow),)).phase == "Succeeded"
    assert (
        run.but(failures=(FailureRule(sequence=(Outcome.of("exit"),), then=slow),)).pods()[1].played.override
        == "cut-off"
    )
    assert [argo for argo in RELEASED if run.solved().but(argo=argo).passes()] == ["3.7", "4.0", "4.1"]


def test_failed_or_error():
    run = start("failed-or-error")
    assert [run.answer] == [f"No, the pod counts as {pod.phase}" for pod in run.pods()]
    four = ("spot-reclaimed", "node-pressure", "out-of-memory", "node-drained")
    for policy, retried in (("OnError", four[3:]), ("OnFailure", four[:3]), ("OnTransientError", ())):
        rows = run.edited("OnError", policy).what_if("render")
        assert tuple(label for label in four if rows[label].retried == "own") == retried


def test_policy_and_expression():
    run = start("policy-and-expression")
    deleted = run.pods(item=0)[-1]
    assert (run.answer, deleted.phase, deleted.attempt.expression_ran) == (
        "No, the expression is never read",
        "Error",
        False,
    )
    assert run.edited("      retryPolicy: OnFailure\n", "").passes()
    assert [pod.phase for pod in run.solved().pods(item=0)] == ["Failed", "Error", "Succeeded"]


def test_exit_code_is_text():
    run = start("exit-code-is-text")
    assert (run.answer, len(run.pods(item=0))) == ("Five times", 5)
    assert len(run.edited("!= 2", "== 2").pods(item=0)) == 1
    assert run.edited("!= 2", "> 1").pods(item=1)[0].attempt.decision.reason.rule == "expression-broken"
    assert run.edited("!= 2", '!= "2"').passes()


def test_message_changes():
    run = start("message-changes")
    (oom,) = run.pods()
    assert (run.answer, oom.attempt.decision.reason.rule) == ("No, the expression is false", "expression")
    assert run.says(f"`{oom.message}`")
    assert run.compared()["Before the upgrade"].summary.pods == 2
    assert run.solved().but(argo="3.6").passes()
    assert run.solved().edited("OOMKilled", "oomkilled").summary.pods == 1


def test_three_deadlines():
    run = start("three-deadlines")
    assert (run.answer, run.summary.pods) == (f"After {run.time}", 6)
    assert run.edited("activeDeadlineSeconds: 600", "timeout: 10m").summary.pods == 6
    with_handler = run.solved().edited("  templates:", "  onExit: crawl\n  templates:")
    assert sum(".onExit" in pod.name for pod in with_handler.pods()) == 1


def test_wrong_place():
    run = start("wrong-place")
    assert (run.answer, [pod.attempt for pod in run.pods()]) == ("Neither", [None])


def test_continue_on():
    run = start("continue-on")
    assert (run.answer, run.pods("announce")) == (run.phase, [])
    assert "cannot use 'continueOn'" in run.edited("dependencies: [backup]", "depends: backup").result.message
    assert run.solved().but(failures=(FailureRule("announce", then=Outcome.of("exit")),)).phase == "Succeeded"


def test_fail_fast():
    for argo in RELEASED:
        run = start("fail-fast").but(argo=argo)
        assert (run.answer, run.summary.retries, run.phase) == ("None", 0, "Failed")
        assert run.result.duration == run.pods(item=0)[0].finished_at


def test_hook_taken_for_attempt():
    run = start("hook-taken-for-attempt")
    assert run.answer == f"{run.phase}, after {run.time}"
    assert run.pods("train")[0].phase == "Failed"
    assert [len(run.solved().pods(template)) for template in ("train", "notify")] == [3, 1]
    inherited = run.solved().edited("  templates:", "  templateDefaults: {retryStrategy: {limit: 1}}\n  templates:")
    assert inherited.phase == "Succeeded"


def test_outputs_of_retries():
    run = start("outputs-of-retries")
    totals = "count-orders[0].totals"
    assert (run.answer, run.result.by_name[totals].phase) == ("Nothing: it ends in an error", "Error")
    assert run.but(failures=()).result.by_name[totals].phase == "Error"
    for mended in (run.compared()["After an upgrade"], run.solved()):
        assert mended.result.by_name[totals].outputs == {"rows": '["40","25"]'}
    assert run.says("you get 40 and 25")


def test_variable_in_resources():
    run = start("variable-in-resources")
    assert run.answer == "Argo cannot read the manifest"
    with pytest.raises(playground.ScenarioError, match="podSpecPatch"):
        run.edited("memory: 2Gi", 'memory: "{{inputs.parameters.memory}}"')


def test_broken_patch():
    run = start("broken-patch")
    attempts = [node for node in run.result.nodes if node.attempt]
    assert (run.answer, run.summary.pods, len(attempts), run.time) == ("None", 0, 4, "0 s")
    assert all(run.says(f"`{node.message}`") for node in attempts)


def test_request_and_limit():
    run = start("request-and-limit")
    third = run.result.nodes[-1]
    assert (run.answer, third.attempt.index, third.reason.rule) == ("Kubernetes refuses the pod", 2, "pod-refused")
    assert [(pod.pod.limits["memory"], pod.played.outcome.kind) for pod in run.pods()] == [("2Gi", "oom")] * 2


def test_memory_that_forgets():
    run = start("memory-that-forgets")
    assert [words.outcome(pod.played.outcome) for pod in run.pods()] == [*["OOM", "exit 1"] * 2, "OOM", "success"]
    assert run.sizes() == [run.answer, "4Gi"] * 3
    assert (run.says("six attempts where four would do"), run.solved().summary.pods) == (True, 4)


def test_the_opening_manifest_fits_the_editor():
    lines = start("memory-that-forgets").scenario.manifest.splitlines()
    assert len(lines) <= 25
    assert max(map(len, lines)) <= 70


def test_five_ways_to_grow():
    run = start("five-ways-to-grow")
    others = run.compared()
    assert {title: " ".join(one.sizes()).replace("Mi", "") for title, one in {"": run, **others}.items()} == {
        "": "100 200 300 400 500",
        "By the last exit code": "100 200 100 200 100",
        "By all exit codes (proposal)": "100 200 200 300 300",
        "By the previous request (proposal)": "100 200 200 400 400",
        "By recursion": "100 200 200 300 300",
    }
    assert run.says(f"ends at {run.sizes()[-1]}")
    assert run.says("gives 100, 200, 200, 300 and 300Mi")
    assert all(others[run.answer].but(argo=argo).passes() for argo in RELEASED)
    assert not any(run.solved().but(argo=argo).passes() for argo in RELEASED)


def test_the_recursion_gives_up_in_the_end_and_survives_a_pod_with_no_exit_code():
    run = start("five-ways-to-grow").compared()["By recursion"]
    always = FailureRule("resize", then=Outcome.of("oom"))
    hopeless = run.but(failures=(always, *run.scenario.failures))
    assert (hopeless.phase, len(hopeless.pods("resize"))) == ("Failed", 6)
    assert risks_of(run.scenario, "resize", slices=100).found == ()


def test_137_is_not_always_oom():
    run = start("137-is-not-always-oom")
    assert (run.answer, run.pods()[0].exit_code) == (run.sizes()[1], "137")


def test_sharded_scan():
    run = start("sharded-scan")
    assert [run.sizes(item)[-1] for item in range(20) if item != 7] == [run.answer] * 19
    spent, needed = run.summary.gib_hours, run.solved().summary.gib_hours
    assert run.says(f"reserves {spent:g} GiB-hours where counting OOMs reserves {needed:g}, so {spent - needed:g} of")
    forgetful = run.compared()["By the last exit code"]
    assert (forgetful.phase, forgetful.summary.gib_hours < needed) == ("Failed", True)
    assert run.says(f"past {words.memory(forgetful.summary.peak_memory)}")


def test_retries_multiply():
    run = start("retries-multiply")
    assert (run.answer, len(run.pods("pay")), len(run.pods("payslips"))) == ("Three times", 3, 9)
    assert [pod.template for pod in run.solved().pods()] == ["pay", *["payslips"] * 3]


def test_retry_nobody_asked_for():
    run = start("retry-nobody-asked-for")
    assert run.answer == f"{run.summary.pods} pods"
    outer = [node.attempt for node in run.result.nodes if node.type == "Steps"]
    assert [attempt.expression_variables["lastRetry.exitCode"] for attempt in outer] == ["-1"] * 3
    cures = run.compared()
    assert [cure.but(argo=argo).summary.pods for cure in cures.values() for argo in RELEASED] == [2] * 20
    assert [title for title, cure in cures.items() if cure.what_if("forecast")["node-drained"].retried == "no"] == [
        "Without -1"
    ]
    as_dag = cures["Not when a child failed"].edited("steps:\n    - - name", "dag:\n      tasks:\n      - name")
    assert as_dag.summary.pods == 4


def test_exit_code_that_is_not_there():
    run = start("exit-code-that-is-not-there")
    for argo in ("3.5", "3.6"):
        assert f"`{run.but(argo=argo).pods()[2].template}`" == run.answer
    assert [run.but(argo=argo).result.unfinished.reason for argo in ("3.7", "4.0", "4.1")] == ["hangs"] * 3
    for title in ("Branch with depends", "A wrapper for each item"):
        for argo in RELEASED:
            ran = [pod.template for pod in run.compared()[title].but(argo=argo).pods()]
            assert ran == ["sync", "sync", "announce", "sync", "sync", "revert"]


def created(run):
    """Every pod, also those that Argo made again or that `argo retry` dropped."""
    return run.result.pod_runs


def test_node_dies():
    run = start("node-dies")
    assert run.answer == f"{len(created(run))} pods"
    assert [pod.attempt.index for pod in run.pods()] == [0]
    assert [len(created(run.but(argo=argo))) for argo in RELEASED] == [2, 2, 6, 6, 6]
    assert [pod.phase for pod in run.compared()["On Argo 3.6"].pods()] == ["Error", "Error"]
    assert len(created(run.but(manifest=re.sub(r"(?s) +retryStrategy.*Always\n", "", run.scenario.manifest)))) == 6


def test_quota_forgets_the_oom():
    run = start("quota-forgets-the-oom")
    assert run.sizes(item=0) == [run.answer] * 3
    assert run.pods(item=0)[1].attempt.body_variables["lastRetry.exitCode"] == "0"
    assert run.edited("9Gi", "20Gi").sizes(item=0) == ["2Gi", "8Gi"]


def test_pending_timeout():
    run = start("pending-timeout")
    assert run.answer == f"After {run.time}"
    for other in ("timeout: 30m", "activeDeadlineSeconds: 1800"):
        assert created(run.edited("pendingTimeout: 5m", other))[0].scheduled_at == 3 * 3600
    assert run.solved().time == "26 min"


def test_argo_retry_starts_again():
    run = start("argo-retry-starts-again")
    night, morning = ([pod.pod.requests["memory"] for pod in created(run) if pod.round == one] for one in (0, 1))
    assert run.says("at {}, {} and {}".format(*night))
    assert (morning, morning[0], run.phase) == (night, run.answer, "Failed")


def test_lock_held_through_backoff():
    run = start("lock-held-through-backoff")
    assert run.answer == f"After {words.duration(created(run)[-1].created_at)}"
    assert [run.result.by_name[hold.holder].type for hold in run.result.locks[0].holds] == ["Retry", "Retry"]


def test_what_counting_ooms_saves():
    run = start("what-counting-ooms-saves")
    tuning = run_to_end(run_to_end(Tuner.start(run.scenario, runs=30)).propose(0.99))
    assert not tuning.is_changed
    assert run.answer == f"About {tuning.saving.share:.0%}"
    one_size = run_to_end(sampler.estimate(run.compared()["20Gi for all"].scenario, runs=30))
    assert run.says(f"about {round(1 - tuning.before.gib_hours.mean / one_size.gib_hours.mean, 1):.0%} less")

    (job,) = run.scenario.odds.jobs
    daily = replace(job, failures=(replace(job.failures[0], per_hour=1 / 24),))
    tuner = run_to_end(Tuner.start(replace(run.scenario, odds=replace(run.scenario.odds, jobs=(daily,))), runs=1))
    assert run_to_end(tuner.propose(0.99)).saving.share < 0.02
