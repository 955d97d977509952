"""The promise of a memory fix, over generated formulas. It is checked by plain runs, without the verifier."""

import json
import random
from dataclasses import replace

import pytest

import playground
from playground.model.scenario import FailureRule, Outcome
from tests.lint import manifests as m
from tests.lint.helpers import findings, scenario, warnings_and_errors

TESTS = (
    "lastRetry.exitCode == '137'",
    "asInt(lastRetry.exitCode) == 137",
    "lastRetry.exitCode in ['137', '9']",
    "lastRetry.message contains 'OOMKilled'",
    "sprig.contains('OOM', lastRetry.message)",
    "asInt(retries) > 0 && lastRetry.exitCode == '137'",
)
BASES = ("2", "1.5", "asInt(inputs.parameters.mem)", "asFloat(inputs.parameters.mem)")
GROWTHS = ("{} * 2", "{} + 0.5", "{} * 2 ** asInt(retries)", "{} + 2 * asInt(retries)", "sprig.mulf({}, 1.5)")
CHOICES = ("{0} ? {1} : {2}", "!({0}) ? {2} : {1}", "sprig.ternary({1}, {2}, {0})", "{2} + ({0} ? 3 : 0)")
CAPS = ("{}", "{}", "min({}, 40)", "sprig.minf({}, 20)")
KINDS = ("oom", "oom", "exit", "evicted", "preempted", "deleted")


def generated(chance):
    base = chance.choice(BASES)
    grown = chance.choice(GROWTHS).format(base)
    formula = chance.choice(CAPS).format(chance.choice(CHOICES).format(chance.choice(TESTS), grown, base))
    size, larger = f"{{{{={formula}}}}}Gi", f"{{{{=({formula}) + 2}}}}Gi"
    sizes = chance.choice(
        [{"limits": size}, {"requests": size, "limits": size}, {"requests": size, "limits": larger},
         {"requests": size, "limits": "24Gi"}]
    )  # fmt: skip
    resources = {section: {"memory": value} for section, value in sizes.items()}
    strategy = f"limit: {chance.randint(2, 4)}\nretryPolicy: Always"
    if chance.random() < 0.5:
        patch = json.dumps({"containers": [{"name": "main", "resources": resources}]})
        return m.called_with((1, 16), "", strategy, f"podSpecPatch: |\n  {patch}\n{m.POD}")
    lines = "\n".join(f'{section}:\n  memory: "{value}"' for section, value in sizes.items())
    return m.called_with((1, 16), lines, strategy)


def sizes_under(case, kinds):
    result = playground.simulate(replace(case, failures=(FailureRule("work", sequence=tuple(map(Outcome.of, kinds))),)))
    return result.phase, {
        node.name: (node.pod.memory_request, node.pod.memory_limit) for node in result.nodes if node.pod
    }


@pytest.mark.parametrize("seed", range(12))
def test_a_fix_takes_nothing_away(seed):
    chance = random.Random(seed)
    case = scenario(generated(chance))
    found = findings(case)
    codes = {one.code for one in found}
    fixable = [one for one in found if one.code in ("memory-falls", "limit-not-raised")]
    assert fixable and all(one.fix and one.fix.is_verified for one in fixable), case.manifest

    for finding in fixable:
        fixed = finding.fix.apply(case)
        assert warnings_and_errors(fixed) <= codes - {finding.code}, fixed.manifest
        for kinds in (["oom"] * 4, *(chance.choices(KINDS, k=chance.randint(1, 4)) for _ in range(4))):
            (old_phase, old), (new_phase, new) = sizes_under(case, kinds), sizes_under(fixed, kinds)
            assert new_phase == "Succeeded" or old_phase != "Succeeded", (kinds, fixed.manifest)
            for name, (request, limit) in old.items():
                assert new[name][0] >= request and new[name][1] >= limit, (name, kinds, fixed.manifest)
                if name.endswith("(0)"):
                    assert new[name] == (request, limit), fixed.manifest
                if set(kinds) == {"oom"} and "pod-refused" not in codes:
                    assert new[name][0] == request, fixed.manifest
