import pytest

from tests.lint.helpers import (
    assert_fixed,
    assert_found,
    codes,
    scenario,
    succeeds,
)
from tests.lint.manifests import pod, workflow

CODE = "continue-on-misses-error"


def optional(setting="{failed: true}", strategy=""):
    steps = f"name: main\nsteps:\n- - name: measure\n    template: work\n    continueOn: {setting}"
    return workflow(steps, pod(strategy, name="work"))


def test_the_fix_excuses_a_deleted_pod():
    assert_found(CODE, scenario(optional()), "continueOn", "A drained node")
    assert_fixed(CODE, scenario(optional(), "deleted"), succeeds)


@pytest.mark.parametrize(
    "manifest", [optional("{failed: true, error: false}"), optional(strategy="limit: 2\nretryPolicy: Always")]
)
def test_a_choice_or_a_strategy_that_covers_it_is_not_reported(manifest):
    assert CODE not in codes(scenario(manifest))
