from dataclasses import replace

import pytest

import playground
from playground.analysis import expect
from playground.model.findings import Finding
from playground.model.location import Location
from playground.model.result import Unfinished
from playground.support.work import run_to_end
from tests.helpers.runs import growing, manifest, pod, scenario


def checked(expected, text=None, failures=("oom", 1), **changes):
    given = scenario(text or manifest(growing()), list(failures), expect=expected)
    (check,) = expect.check(given.expect, replace(playground.simulate(given), **changes))
    return check


@pytest.mark.parametrize(
    ("field", "met", "missed"),
    [
        ("phase", "Succeeded", "Failed"),
        ("pods", 3, 2),
        ("pods", {"min": 3}, {"min": 4}),
        ("pods", {"min": 1, "max": 3}, {"min": 1, "max": 2}),
        ("duration", {"max": "30s"}, {"max": "29s"}),
        ("duration", 30, "1m"),
        ("peakMemory", {"max": "300Mi"}, {"max": "300M"}),
        ("memory", {"work": ["102400Ki", "200Mi", "300Mi"]}, {"work": ["100Mi", "200Mi"]}),
        ("memory", {"other": []}, {"other": ["100Mi"]}),
    ],
)
def test_each_field_can_pass_and_fail(field, met, missed):
    assert (checked({field: met}).passed, checked({field: missed}).passed) == (True, False)


def test_a_check_says_what_it_wanted_and_what_it_got():
    check = checked({"peakMemory": {"max": "256Mi"}})
    assert (check.label, check.expected, check.actual) == ("Peak memory", "at most 256Mi", "300Mi")


def test_findings_lists_the_only_warnings_and_errors_that_are_accepted():
    findings = (Finding("memory-falls", "warning", Location(1), ""), Finding("assumed", "note", Location(1), ""))
    accepted = ([], ["no-limit"], ["memory-falls"], ["memory-falls", "no-limit"])
    assert [checked({"findings": codes}, findings=findings).passed for codes in accepted] == [False, False, True, True]


def test_a_run_that_never_ends_meets_no_time_limit():
    check = checked({"duration": {"max": "1h"}}, manifest(pod(), parallelism=0))
    assert (check.passed, check.actual) == (False, "0 s so far (never ends)")


@pytest.mark.parametrize("expected", [{"pods": {"max": 100}}, {"peakMemory": {"max": "1Gi"}}, {"phase": "Running"}])
def test_a_run_that_we_cut_short_proves_nothing(expected):
    assert not checked(expected, phase="Running", unfinished=Unfinished("budget", "")).passed


@pytest.mark.parametrize(("most", "passed"), [(3, True), (2.5, False)])
def test_gib_hours(most, passed):
    given = scenario(
        manifest(pod(memory="2Gi")),
        {"then": {"kind": "success", "duration": "90m"}},
        expect={"gibHours": {"max": most}},
    )
    (found,) = expect.check(given.expect, playground.simulate(given))
    assert (found.expected, found.actual, found.passed) == (f"at most {most}", "3", passed)


@pytest.mark.parametrize(
    ("field", "met", "missed"),
    [
        ("pods", 3, {"max": 2}),
        ("succeeded", 1, 3),
        ("atOnce", 1, 2),
        ("waits", ["0s", "0s"], ["0s"]),
        ("duration", "10s", {"max": "9s"}),
        ("finishedAt", "30s", {"max": "20s"}),
        ("memory", ["100Mi", "200Mi", "300Mi"], ["300Mi"]),
        ("lastRequest", "300Mi", "100Mi"),
    ],
)
def test_each_field_of_a_step_can_pass_and_fail(field, met, missed):
    passed = [checked({"steps": [{"template": "work", field: value}]}).passed for value in (met, missed)]
    assert passed == [True, False]


def test_a_bound_on_each_pod_is_not_met_by_there_being_none():
    check = checked({"steps": [{"template": "other", "duration": {"max": "1h"}}]})
    assert (check.passed, check.actual) == (False, "no pods")


def test_a_step_counts_a_pod_that_was_lost_and_made_again():
    check = checked({"steps": [{"succeeded": 2}]}, failures=["lost"])
    assert (check.actual, checked({"steps": [{"pods": 2}]}, failures=["lost"]).passed) == ("1", True)


def test_a_case_is_a_run_of_its_own():
    case = {"title": "Two OOMs", "failures": [{"sequence": ["oom", "oom"]}], "expect": {"pods": 1}}
    given = scenario(manifest(growing()), [], expect={"cases": [case]})
    (check,) = run_to_end(expect.check_cases(given.expect, given))
    assert (check.label, check.actual, check.passed) == ("Two OOMs: Pods", "3", False)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("{steps: [{template: work}]}", "expects nothing"),
        ("{cases: [{expect: {pods: 1}}]}", "needs a `title`"),
        ("{cases: [{title: A, expect: {}}]}", "needs an `expect` of its own"),
        ("{cases: [{title: A, expect: {findings: []}}]}", "no field `findings`"),
    ],
)
def test_an_entry_that_could_not_fail_or_be_named_is_refused(written, said):
    with pytest.raises(playground.ScenarioError, match=f"line 3: .*{said}"):
        playground.load(f"scenario: 1\nmanifest: x\nexpect: {written}")
