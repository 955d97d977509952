from dataclasses import replace

import playground
from tests.lint import manifests as m
from tests.lint.helpers import assert_found, finding_of, scenario
from tests.lint.manifests import pod, workflow


def test_a_code_fence_that_was_passed_over():
    assert_found("assumed", scenario(f"```yaml\n{workflow(pod())}```\n"), "```", "code fences")


def test_the_fix_adds_a_missing_template():
    case = scenario(workflow(m.STEPS))
    fixed = replace(case, manifest=finding_of(case, "assumed").fix.manifest)
    assert (playground.simulate(case).phase, playground.simulate(fixed).phase) == ("Failed", "Succeeded")
