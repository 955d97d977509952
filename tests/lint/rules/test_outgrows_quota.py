from dataclasses import replace

from tests.lint import manifests as m
from tests.lint.helpers import (
    assert_found,
    codes,
    example,
)

CODE = "outgrows-quota"


def test_it_is_found_with_no_failure_scripted():
    assert_found(CODE, example(CODE), "retries", "Attempt 4 of `work` alone is over the quota `team`")
    assert "never-ends" not in codes(example(CODE))


def test_the_remedy_fits():
    case = example(CODE)
    assert CODE not in codes(replace(case, manifest=case.manifest.replace(m.GROWING, f"min({m.GROWING}, 300)")))
