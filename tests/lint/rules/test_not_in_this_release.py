import pytest

from tests.lint import manifests as m
from tests.lint.helpers import assert_found, finding_of, scenario
from tests.lint.manifests import with_expression


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (
            scenario(
                m.LOOP_EXIT_CODE.replace("{{tasks.sync.exitCode}} != 0", "'{{tasks.sync.status}}' != Failed"),
                argo="3.6",
            ),
            "when",
            "from Argo 3.7",
        ),
        (scenario(m.FORGETFUL, argo="3.6"), "lastRetry", "only from Argo 3.7"),
        (scenario(with_expression("lastRetry.exitCodes == '1'")), "exitCodes", "`proposal`"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("not-in-this-release", case, on_line, said)


@pytest.mark.parametrize("release", ["3.5", "3.6"])
def test_a_memory_formula_is_made_to_follow_retries(release):
    fix = finding_of(scenario(m.FORGETFUL, argo=release), "not-in-this-release").fix
    assert "{{=asInt(retries) > 0 ? 200 : 100}}Mi" in fix.manifest
