import pytest

from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, fewer_pods, scenario, succeeds
from tests.lint.manifests import memory, pod, with_expression, workflow


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(with_expression("lastRetry.exitCode == 137")), "137", "never true"),
        (scenario(with_expression("lastRetry.exitCode not in [1, 2]")), "[1, 2]", "always true"),
        (scenario(with_expression("(lastRetry.exitCode ?? '0') != 1")), "??", "always true"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("string-vs-number", case, on_line, said)


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(with_expression("lastRetry.exitCode == 137"), "oom"), succeeds),
        (scenario(with_expression("lastRetry.exitCode in [1] || 2 == lastRetry.exitCode"), "1,2"), succeeds),
        (scenario(with_expression("asInt(lastRetry.exitCode) in ['137']"), "oom"), succeeds),
        (
            scenario(
                m.LOOP_EXIT_CODE.replace("withItems: [eu, us]", "").replace(
                    "{{tasks.sync.exitCode}}", "'{{tasks.sync.exitCode}}'"
                )
            ),
            fewer_pods,
        ),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("string-vs-number", case, improves)


def test_a_comparison_in_a_tag():
    case = scenario(workflow(pod(resources=memory("lastRetry.exitCode == 137 ? 200 : 100"))))
    assert_found("string-vs-number", case, "memory:", "never true")
