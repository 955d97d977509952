"""How quick `check` is on a repository, and whether its cost stays linear in templates and in files.

    uv run python -m benchmarks.check [FOLDER [OPTION...]]

With a folder, it times the whole command there. Without, it times generated repositories in one process each,
leaving out Python's start.
"""

import contextlib
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import yaml

from playground.cli import main as command

SMALL, LARGE = 20, 200

_Json = dict[str, object]


def _pod(number: int) -> _Json:
    """No two are retried alike, so none can share the trials of another."""
    memory = f"{{{{= {100 + number} * (asInt(retries) + 1) }}}}Mi"
    return {
        "name": f"work-{number}",
        "retryStrategy": {"limit": 2, "expression": f'lastRetry.exitCode == "137" && {number} >= 0'},
        "podSpecPatch": json.dumps({"containers": [{"name": "main", "resources": {"limits": {"memory": memory}}}]}),
        "container": {"image": "job", "command": ["job"]},
    }


def _manifest(kind: str, name: str, templates: list[_Json], **spec: object) -> str:
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name}}
    return yaml.safe_dump({**head, "spec": {**spec, "templates": templates}})


def _workflow(name: str, calls: list[_Json], *templates: _Json) -> str:
    steps = [[{"name": f"step-{number}", **call}] for number, call in enumerate(calls)]
    return _manifest("Workflow", name, [{"name": "main", "steps": steps}, *templates], entrypoint="main")


def one_library(count: int) -> dict[str, str]:
    return {"lib.yaml": _manifest("WorkflowTemplate", "lib", [_pod(number) for number in range(count)])}


def one_workflow(count: int) -> dict[str, str]:
    calls: list[_Json] = [{"template": f"work-{number}"} for number in range(count)]
    return {"wf.yaml": _workflow("wf", calls, *map(_pod, range(count)))}


def many_files(count: int) -> dict[str, str]:
    """Each workflow calls a template of its own, and one of a library that grows with their number."""
    files = one_library(count)
    for number in range(count):
        name = f"work-{number}"
        calls: list[_Json] = [{"template": name}, {"templateRef": {"name": "lib", "template": name}}]
        files[f"wf-{number}.yaml"] = _workflow(f"wf-{number}", calls, _pod(number))
    return files


SHAPES: dict[str, Callable[[int], dict[str, str]]] = {
    "templates of one library": one_library,
    "templates of one workflow": one_workflow,
    "files, with a shared library": many_files,
}


def _check(files: dict[str, str]) -> float:
    """Seconds of processor time. All must pass, since a search that stops early would be quick too."""
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as printed:
        Path(folder, ".git").mkdir()
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        start = time.process_time()
        command(["check", folder, "--jobs", "1", "--format", "json"], standalone_mode=False)
        spent = time.process_time() - start
    if (statuses := {file["status"] for file in json.loads(printed.getvalue())["files"]}) != {"passed"}:
        raise SystemExit(f"Not all was checked: {statuses}")
    return spent


def _in_new_process(files: dict[str, str]) -> float:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_check, files).result()


def _time_folder(arguments: list[str]) -> None:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "playground", "check", *arguments], capture_output=True, text=True)
    elapsed, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(done.stdout.rpartition("\n\n")[2].strip() or done.stderr)
    print(f"{elapsed:.1f} s, and {used.ru_utime + used.ru_stime:.1f} s of processor time")


def main() -> None:
    if sys.argv[1:]:
        _time_folder(sys.argv[1:])
        return
    print(f"{'':30}{SMALL:>9}{LARGE:>9}    ratio")
    for name, shape in SHAPES.items():
        small, large = (_in_new_process(shape(count)) for count in (SMALL, LARGE))
        print(f"{name:30}{small:7.2f} s{large:7.2f} s{large / small:9.1f}", flush=True)


if __name__ == "__main__":
    main()
