"""`odds` and `expect.succeeds` in files and links."""

import pytest

from playground import ScenarioError, load
from playground.model.scenario import Job, Odds, Outcome, Prices, RandomFailure, Sample, Scenario, ShareBounds, Spread
from playground.scenario.file import links
from playground.scenario.file.format import dump

HEAD = "scenario: 1\nargo: '4.1'\nmanifest: 'retryStrategy: {}'\n"
FULL = """\
odds:
  runs: 500
  seed: 7
  prices: {gibHour: 0.005, cpuHour: 0.04}
  jobs:
  - template: scan
    duration: {median: 20m, p95: 50m}
    memory: 2Gi
    oomAt: 50%
    failures:
    - {outcome: 1, chance: 7%}
    - {outcome: preempted, perHour: 0.1}
  - step: merge
    samples:
    - {memory: 2100Mi, duration: 14m}
    - {duration: 0s}
expect:
  succeeds: {min: 99.9%}
"""


def test_every_field_is_read_and_written_back():
    scenario = load(HEAD + FULL)
    failures = (RandomFailure(Outcome("exit", 1), chance=0.07), RandomFailure(Outcome.of("preempted"), per_hour=0.1))
    scan = Job("scan", duration=Spread(1200, 3000), memory=Spread("2Gi"), oom_at=0.5, failures=failures)
    merge = Job(step="merge", samples=(Sample("2100Mi", 840), Sample(None, 0)))
    assert scenario.odds == Odds((scan, merge), 500, 7, Prices(0.005, 0.04))
    assert scenario.expect.succeeds == ShareBounds(0.999)
    assert dump(scenario).endswith(FULL)
    assert links.decode(links.encode(scenario)) == scenario


@pytest.mark.parametrize("written", ["2%", "2 %", "0.02", "'2.0%'", "2e-2"])
def test_a_share_is_a_percentage_or_a_fraction(written):
    assert load(f"{HEAD}expect:\n  succeeds: {written}").expect.succeeds == ShareBounds(0.02)


@pytest.mark.parametrize("number", [1 / 3, 1e-7, 1.0, 0.0])
def test_any_chance_or_rate_survives_saving(number):
    failures = (RandomFailure(Outcome("exit", 1), chance=number), RandomFailure(Outcome("exit", 2), per_hour=number))
    scenario = Scenario("retryStrategy: {}", odds=Odds((Job(failures=failures),)))
    assert load(dump(scenario)) == scenario == links.decode(links.encode(scenario))


@pytest.mark.parametrize(
    ("field", "said"),
    [
        ("failures: [{outcome: 1, chance: 2}]", "Did you mean `2%`"),
        ("failures: [{outcome: 1, chance: 120%}]", "from 0% to 100%"),
        ("failures: [{outcome: 1, chance: 60%}, {outcome: 2, chance: 50%}]", "add up to 110%"),
        ("failures: [{outcome: 1}]", "either a `chance`"),
        ("failures: [{outcome: 1, chance: 1%, perHour: 1}]", "either a `chance`"),
        ("failures: [{chance: 1%}]", "needs an `outcome`"),
        ("failures: [{outcome: preempt, perHour: 1}]", "Did you mean `preempted`"),
        ("failures: [{outcome: 1, perHour: -1}]", "a number such as"),
        ("failures: [{outcome: 1, perHour: often}]", "a number such as"),
        ("memory: {median: 4Gi, p95: 2Gi}", "below its `median`"),
        ("memory: {p95: 2Gi}", "needs a `median`"),
        ("memory: {median: 2Gi, p99: 4Gi}", "no field `p99`"),
        ("memory: 2048", "Give it a unit"),
        ("memory: 512m", "Give it a unit"),
        ("duration: {median: 0s, p95: 1m}", "above 0"),
        ("duration: soon", "a duration such as"),
        ("samples: [{}]", "A sample needs"),
        ("memory: 1Gi\n    samples: [{memory: 2Gi}]", "already give its `memory`"),
    ],
)
def test_bad_odds_get_a_message_with_their_line(field, said):
    with pytest.raises(ScenarioError, match=said) as caught:
        load(f"{HEAD}odds:\n  jobs:\n  - template: a\n    {field}\n")
    assert caught.value.line == 7


def test_too_many_runs_are_refused():
    with pytest.raises(ScenarioError, match="from 1 to 1,000,000"):
        load(HEAD + "odds: {runs: 1000001}")
