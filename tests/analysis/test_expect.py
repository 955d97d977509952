from dataclasses import replace

import pytest

import playground
from playground.analysis import expect
from playground.model.findings import Finding
from playground.model.location import Location
from playground.model.result import Unfinished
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
