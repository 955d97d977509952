"""How quick the core is, and whether its cost stays linear.

    uv run python -m benchmarks.core

Each shape gets a process of its own, so that its peak memory is its own. Reading the manifest is not counted.
"""

import gc
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import playground
from benchmarks import shapes
from playground import lint
from playground.analysis import risks, worst_case
from playground.model.scenario import Scenario
from playground.support.work import run_to_end
from playground.trials import call_groups

OPENING = next((Path(__file__).parents[1] / "examples").glob("*-memory-that-forgets.yaml"))
SMALL, LARGE = 1_000, 10_000
SHAPES: dict[str, Callable[[int], str]] = {
    "fan-out, 3 attempts each": shapes.fan_out,
    "  with parallelism: 10": partial(shapes.fan_out, parallelism=10),
    "  with unequal durations": partial(shapes.fan_out, unequal=True),
    "  with both, in a DAG": partial(shapes.fan_out, unequal=True, parallelism=10, dag=True),
    "  behind a semaphore of 10": partial(shapes.queued, behind="semaphore"),
    "  behind a quota of 10 pods": partial(shapes.queued, behind="quota"),
    "fan-out, 1 attempt each": partial(shapes.fan_out, retried=False),
    "chain of steps": shapes.chain,
    "wide DAG": shapes.wide_dag,
}


def seconds(work: Callable[[], object], times: int) -> list[float]:
    def once() -> float:
        gc.collect()  # what the last run left
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return [once() for _ in range(times)]


def median_seconds(work: Callable[[], object], times: int) -> float:
    return statistics.median(seconds(work, times))


def measure(shape: Callable[[int], str]) -> tuple[float, float, int]:
    """Seconds for the small size and for the large, and peak memory in MB.

    A machine's speed drifts, so small runs are timed both before and after the large one.
    """
    small, large = (playground.load(shape(size)) for size in (SMALL, LARGE))

    def simulate(scenario: Scenario) -> None:
        assert playground.simulate(scenario).phase == "Succeeded"

    simulate(playground.load(shape(10)))  # fills the caches
    before = seconds(partial(simulate, small), 3)
    (spent,) = seconds(partial(simulate, large), 1)
    after = seconds(partial(simulate, small), 3)
    return statistics.mean(before + after), spent, peak_megabytes()


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


def find_all(scenario: Scenario) -> None:
    result = playground.simulate(scenario)
    run_to_end(lint.complete(scenario, result))
    survey = run_to_end(call_groups.survey(scenario, result))
    assert not run_to_end(risks.search(survey.submission, survey.groups[0])).gap
    assert run_to_end(worst_case.search(scenario, result)).complete


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # as on a user's machine, `run` compiles its sources only once
    scenario = playground.load(OPENING.read_text(encoding="utf-8"))
    print(f"opening scenario, warm        {1000 * median_seconds(lambda: playground.simulate(scenario), 200):6.2f} ms")
    longer = playground.load(OPENING.read_text(encoding="utf-8").replace("limit: 5", "limit: 10"))
    print(f"findings and worst case, limit 10 {median_seconds(partial(find_all, longer), 5):.2f} s")
    for label, arguments in (
        ("`run`, whole process", [Path(sys.executable).with_name("retry-playground"), "run", OPENING]),
        ("bare Python", [sys.executable, "-c", ""]),
    ):
        command = partial(subprocess.run, arguments, check=True, capture_output=True)
        times = seconds(command, 41)
        print(f"{label:29} {statistics.median(times):6.2f} s, at best {min(times):.2f} s")

    print(f"\n{'':29} {SMALL:>8,} {LARGE:>8,}  ratio  peak memory")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for label, shape in SHAPES.items():
            small, large, memory = pool.submit(measure, shape).result()
            print(f"{label:29} {small:6.2f} s {large:6.2f} s {large / small:6.1f} {memory:9} MB", flush=True)


if __name__ == "__main__":
    main()
