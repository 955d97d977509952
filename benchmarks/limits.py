"""How soon, and in how much memory, the worst inputs that we know are dealt with.

    uv run python -m benchmarks.limits

Each gets a process of its own, which reads the text and runs it.
"""

import time
from concurrent.futures import ProcessPoolExecutor

from benchmarks import hostile, shapes
from benchmarks.core import peak_megabytes
from playground import ScenarioError, load, simulate

LARGEST = {"12,499 items, 3 attempts each": lambda: shapes.fan_out(12_499, unequal=True, parallelism=10)}
GROUPS = {
    "Limits that can be known beforehand.": hostile.KNOWN_BEFOREHAND,
    "The largest run that is allowed.": LARGEST,
    "Limits that are found on the way.": hostile.FOUND_ON_THE_WAY,
}


def measure(group: str, name: str) -> tuple[float, int, str]:
    """Seconds, peak memory in MB, and how it ended."""
    text = GROUPS[group][name]()
    start = time.perf_counter()
    try:
        result = simulate(load(text))
        ending = result.unfinished.message if result.unfinished else f"{result.phase}. {result.message}"
    except ScenarioError as error:
        ending = error.message
    return time.perf_counter() - start, peak_megabytes(), ending


def main() -> None:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for group, inputs in GROUPS.items():
            print(f"\n{group}")
            for name in inputs:
                seconds, memory, ending = pool.submit(measure, group, name).result()
                print(f"{name:30} {seconds:5.2f} s {memory:4} MB  {ending[:72]!r}", flush=True)


if __name__ == "__main__":
    main()
