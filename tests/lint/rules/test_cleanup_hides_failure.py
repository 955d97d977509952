import pytest

from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, codes, example, fails, finding_of, scenario
from tests.lint.manifests import dag, workflow

CODE = "cleanup-hides-failure"


TRAIN = "name: train\ntemplate: work"
TIDY = "name: tidy\ntemplate: work\ndepends: train.Succeeded || train.Failed || train.Errored"


@pytest.mark.parametrize("release", ["3.5", "4.1"])
def test_the_fix_fails_the_run_after_the_cleanup_has_run(release):
    def fails_and_tidies(before, after):
        return fails(before, after) and any(one.step == "tidy" and one.phase == "Succeeded" for one in after.nodes)

    assert_fixed(CODE, scenario(workflow(dag(TRAIN, TIDY), m.WORK), argo=release), fails_and_tidies)


def test_the_fix_says_that_it_fails_a_run():
    fix = finding_of(example(CODE), CODE).fix
    assert "`train` fails (exit 1) no longer succeeds" in fix.caveats[0]


def test_a_failure_that_a_task_handles_is_not_reported():
    rescue = "name: rescue\ntemplate: work\ndepends: train.Failed"
    assert CODE not in codes(scenario(workflow(dag(TRAIN, TIDY, rescue), m.WORK)))
