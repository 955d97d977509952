"""Recording many scenarios at once on one control plane."""

import asyncio
import json
import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, aclosing
from pathlib import Path
from typing import NamedTuple

from tools.recorder.api import ARGO, CORE, Api
from tools.recorder.control_plane import ControlPlane, Programs
from tools.recorder.objects import Json, documents
from tools.recorder.run import Run
from tools.recorder.state import RunState

_IMAGE = re.compile(r"image: *['\"]?([\w./:@-]+)")


class Options(NamedTuple):
    out: Path
    at_once: int
    limit: int  # seconds for one scenario
    keep_status: bool


async def record(paths: Sequence[Path], programs: Programs, options: Options) -> int:
    """Returns how many scenarios could not be recorded."""
    scenarios = [documents(path.read_text())[0] for path in paths]
    options.out.mkdir(parents=True, exist_ok=True)
    async with aclosing(Api()) as api:
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as processes:
            plane = ControlPlane(api, programs, Path(scratch), options.out, processes)
            instances = await _start(plane, scenarios)
            runs = {
                path: Run(RunState(api, scenario, f"case{number}", instance), programs.retrier)
                for number, (path, scenario, instance) in enumerate(zip(paths, scenarios, instances, strict=True))
            }
            failed = await _record_all(api, runs, options)
            for log in plane.exited():
                print(f"A process ended early. See {log}.", file=sys.stderr)
            return failed


async def _start(plane: ControlPlane, scenarios: list[Json]) -> list[str]:
    """Starts one controller for each distinct `controller` block, and returns the instance ID for each scenario."""
    await plane.start_api_server()
    manifests = "\n".join(scenario["manifest"] for scenario in scenarios)
    if "ResourceQuota" in manifests:
        plane.start_quota_controller()
    settings = [json.dumps(scenario.get("controller") or {}, sort_keys=True) for scenario in scenarios]
    instances = {each: f"controller{number}" for number, each in enumerate(dict.fromkeys(settings))}
    for each, instance in instances.items():
        await plane.start_controller(instance, json.loads(each), _IMAGE.findall(manifests))
    await asyncio.sleep(8)
    return [instances[each] for each in settings]


async def _record_all(api: Api, runs: dict[Path, Run], options: Options) -> int:
    by_namespace = {run.state.namespace: run for run in runs.values()}
    slots = asyncio.Semaphore(options.at_once)

    def run_of(kube_object: Json) -> Run:
        return by_namespace[kube_object["metadata"]["namespace"]]

    async def record_in_turn(number: int, path: Path) -> bool:
        await asyncio.sleep(number * 0.3)
        async with slots:
            return await _record_one(path, runs[path], options)

    watches = [
        asyncio.create_task(api.watch(f"{CORE}/pods", lambda pod: run_of(pod).on_pod(pod))),
        asyncio.create_task(api.watch(f"{ARGO}/workflows", lambda each: run_of(each).state.on_workflow(each))),
    ]
    recorded = await asyncio.gather(*(record_in_turn(number, path) for number, path in enumerate(runs)))
    for watch in watches:
        watch.cancel()
    return recorded.count(False)


async def _record_one(path: Path, run: Run, options: Options) -> bool:
    try:
        recording = await run.record(options.limit)
    except Exception as problem:  # one bad scenario must not lose the others
        print(f"{path}: not recorded: {problem!r}", file=sys.stderr)
        return False
    target = options.out / path.parent.name / f"{path.stem}.json"
    target.parent.mkdir(exist_ok=True)
    target.write_text(json.dumps(recording))
    if options.keep_status:
        target.with_suffix(".status").write_text(json.dumps(run.state.workflow))
    return True
