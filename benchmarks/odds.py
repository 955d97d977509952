"""How quickly the odds come, against playing every run, and how long tuning takes.

    uv run python -m benchmarks.odds

Times are of one core. `simulate` plays the same scenario, in which no pod fails, and its time is scaled from a sample.
"""

import json
import time
from collections.abc import Callable

import playground
from benchmarks import shapes
from playground.chance import sampler
from playground.chance.estimate import Estimate
from playground.model.scenario import Scenario
from playground.support.work import run_to_end
from playground.tuning.tuner import Tuner

RUNS = 2_000
_JOB = {
    "duration": {"median": "20m", "p95": "50m"},
    "memory": {"median": "70Mi", "p95": "160Mi"},
    "failures": [{"outcome": 1, "chance": "2%"}, {"outcome": "preempted", "perHour": 0.1}],
}
SHAPES: dict[str, tuple[Callable[[], str], int]] = {
    "fan-out of 200": (lambda: shapes.fan_out(200, retried=False), RUNS),
    "  in a DAG": (lambda: shapes.fan_out(200, retried=False, dag=True), RUNS),
    "  with parallelism: 10": (lambda: shapes.fan_out(200, retried=False, parallelism=10), RUNS),
    "  behind a semaphore": (lambda: shapes.queued(200, behind="semaphore"), 20),
    "chain of 10 steps": (lambda: shapes.chain(10), RUNS),
    "one retried pod": (lambda: shapes.chain(1), RUNS),
}


def with_odds(text: str) -> Scenario:
    return playground.load(json.dumps(json.loads(text) | {"failures": [], "odds": {"jobs": [_JOB]}}))


def measure(label: str, text: str, runs: int) -> None:
    scenario = with_odds(text)
    first: list[float] = []

    def note(_: Estimate) -> None:
        first.append(time.process_time())

    started = time.process_time()
    estimate = run_to_end(sampler.estimate(scenario, runs=runs, on_update=note))
    drawing = (time.process_time() - started) * RUNS / runs

    calls, since = 0, time.process_time()
    while time.process_time() - since < 1:
        playground.simulate(scenario)
        calls += 1
    playing = (time.process_time() - since) * RUNS / calls
    figures = f"{first[0] - started:11.2f} s {drawing:9.2f} s {playing:9.1f} s {playing / drawing:6.1f}"
    print(f"{label:23} {figures} {1 - estimate.succeeded.share:7.1%}", flush=True)


def measure_tuning(label: str, text: str) -> None:
    scenario = with_odds(text)
    updates: list[float] = []
    started = time.process_time()
    tuner = run_to_end(Tuner.start(scenario))
    run_to_end(tuner.curve(lambda _: updates.append(time.process_time())))
    tuning = run_to_end(tuner.propose(0.99))
    moments = (updates[0], updates[-1], time.process_time())
    figures = " ".join(f"{moment - started:11.2f} s" for moment in moments)
    print(f"{label:23} {figures} {1 - tuning.after.succeeded.share:7.1%}", flush=True)


def main() -> None:
    print(f"{'':23} first figures  {RUNS:,} runs    simulate  ratio  failed")
    for label, (shape, runs) in SHAPES.items():
        measure(label, shape(), runs)
    print(f"\n{'Tuning for 99%':23}  first choice   whole curve written, drawn failed")
    for label in ("fan-out of 200", "one retried pod"):
        measure_tuning(label, SHAPES[label][0]())


if __name__ == "__main__":
    main()
