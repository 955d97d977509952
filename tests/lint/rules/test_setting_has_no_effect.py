import pytest

from tests.helpers import runs
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, finding_of, scenario, succeeds
from tests.lint.manifests import pod, workflow


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(m.LIBRARY), "retryStrategy", "does not reach `work`"),
        (scenario(m.MULTIPLIED + "  retryStrategy: {limit: 9}\n"), "limit: 9", "never reads"),
        (scenario(workflow(pod("limit: -1"))), "limit: -1", "Argo never retries"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("setting-has-no-effect", case, on_line, said)


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(m.ON_TASK, "1"), succeeds),
        (scenario(m.LIBRARY, "1"), succeeds),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("setting-has-no-effect", case, improves)


def test_a_strategy_in_a_container_has_no_effect():
    case = scenario(workflow(pod("", container="container: {image: alpine, command: [run], retryStrategy: {}}")))
    assert "It belongs further out" in finding_of(case, "setting-has-no-effect").message


def test_a_moved_strategy_keeps_its_comment():
    fixed = finding_of(scenario(m.ON_TASK), "setting-has-no-effect").fix.manifest
    assert "  - name: work\n    retryStrategy:\n      limit: 2  # flaky\n" in fixed


def test_moving_a_strategy_names_the_other_steps_that_it_then_retries():
    main = runs.steps([{"name": "fetch", "retryStrategy": {"limit": 4}}], ["pay"])
    fix = finding_of(scenario(runs.manifest(main, runs.pod())), "setting-has-no-effect").fix
    assert fix.caveats[0].startswith("It also retries `pay`.")
