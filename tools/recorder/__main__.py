"""The recorder's two commands."""

import asyncio
from pathlib import Path

import click

from tools.recorder import batch, merging
from tools.recorder.control_plane import Programs

FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.group()
def main() -> None:
    """Record what a real Argo controller does with scenarios."""


@main.command()
@click.option("--controller", type=FILE, required=True, help="A release's workflow-controller.")
@click.option("--crds", type=FOLDER, required=True, help="Its manifests/base/crds/minimal.")
@click.option("--k8s", type=FOLDER, required=True, help="Holds etcd, kube-apiserver and kube-controller-manager.")
@click.option("--retrier", type=FILE, help="A program that does to a Workflow what `argo retry` does.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="For runs and logs.")
@click.option("--at-once", type=click.IntRange(1), default=40, show_default=True, help="Scenarios that run together.")
@click.option("--limit", type=click.IntRange(1), default=300, show_default=True, help="Seconds for one scenario.")
@click.option("--keep-status", is_flag=True, help="Also save each finished Workflow.")
@click.argument("scenarios", type=FILE, nargs=-1, required=True)
def record(
    controller: Path,
    crds: Path,
    k8s: Path,
    retrier: Path | None,
    out: Path,
    at_once: int,
    limit: int,
    keep_status: bool,
    scenarios: tuple[Path, ...],
) -> None:
    """Run each of SCENARIOS once, and save it as OUT/FOLDER/NAME.json."""
    options = batch.Options(out, at_once, limit, keep_status)
    failed = asyncio.run(batch.record(scenarios, Programs(controller, crds, k8s, retrier), options))
    if failed:
        raise click.ClickException(f"{failed} of {len(scenarios)} scenarios were not recorded.")


@main.command()
@click.argument("runs", type=FOLDER)
@click.argument("folders", type=FOLDER, nargs=-1, required=True)
def merge(runs: Path, folders: tuple[Path, ...]) -> None:
    """Keep what repeated runs agree on, beside each scenario in FOLDERS.

    RUNS holds PASS/RELEASE/FOLDER/NAME.json. The recordings of releases that it lacks stay as they are.
    """
    for scenario in sorted(path for folder in folders for path in folder.rglob("*.yaml")):
        for remark in merging.merge(scenario, runs):
            click.echo(f"{scenario.parent.name}/{scenario.stem}: {remark}")


if __name__ == "__main__":
    main()
