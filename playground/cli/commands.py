"""The commands and their options.

`serve` and `export` import their packages when they run, because those load Panel, which is slow to import.
"""

import atexit
import gc
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from playground.cli import compare_report, evidence, run_report, terminal, what_if_report
from playground.cli import odds as odds_command
from playground.cli import source as sources
from playground.cli import tune as tune_command
from playground.cli.check import command as check_command
from playground.cli.check.batches import CheckOptions
from playground.cli.check.formats import FORMATS
from playground.cli.full_run import run_with_findings
from playground.cli.terminal import Text
from playground.cli.workers import usable_cores
from playground.disk import settings
from playground.disk.folders import BadInput
from playground.model.errors import ScenarioError
from playground.model.findings import SEVERITY_RANK
from playground.model.releases import RELEASES
from playground.model.scenario import Scenario
from playground.scenario import files
from playground.scenario.file import links
from playground.scenario.file.format import parse_failures
from playground.tuning.problem import DEFAULT_ATTEMPTS, MOST_ATTEMPTS

BAD_INPUT = 2


class _Commands(click.Group):
    """A group that reports every error with status 2, so that status 1 always means a failed check."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.exceptions.Exit, click.Abort):
            raise
        except click.UsageError as error:
            message = f"{error.format_message()} Try '{(error.ctx or ctx).command_path} --help'."
        except (BadInput, ScenarioError) as error:
            message = str(error)
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror or str(error)
        except Exception as error:
            message = f"The playground has a bug, which this input brings out. Please report it: {error!r}"
        first, *rest = message.split("\n")
        heading = [Text("Error: ", "red", bold=True), Text(first)]
        terminal.show([heading, *([Text(f"  {line}")] for line in rest)], err=True)
        raise click.exceptions.Exit(BAD_INPUT)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="argo-retry-playground", message="%(prog)s %(version)s")
@click.pass_context
def main(context: click.Context) -> None:
    """See what an Argo Workflows retryStrategy will do before production does.

    With no command, opens the page. SOURCE is a file, a share link, or - for standard input; it may hold a scenario,
    a manifest, a fragment of one, or a finished Workflow.

    Exit status: 0 done, whatever the workflow's phase; 1 a check failed; 2 bad input.
    """
    if context.invoked_subcommand is None:
        context.invoke(serve)


@main.command()
@click.argument("source", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=5006, show_default=True, metavar="N", help="Listen here."
)
@click.option("--host", default="127.0.0.1", show_default=True, metavar="H", help="Listen on this address.")
@click.option("--allow-origin", multiple=True, metavar="O", help="A HOST[:PORT] that visitors use. May be repeated.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(source: str | None, port: int, host: str, allow_origin: tuple[str, ...], no_browser: bool) -> None:
    """Open the page, on SOURCE if one is given. A folder is followed as it changes."""
    is_folder = source is not None and source != "-" and os.path.isdir(source)
    scenario = None if source is None or is_folder else sources.load(source)[1]

    from playground.app.served_folder import ServedFolder
    from playground.app.server import serve as serve_page

    served = ServedFolder(Path(source)) if source and is_folder else scenario
    try:
        serve_page(served, port=port, host=host, allow_origins=allow_origin, open_browser=not no_browser)
    except OSError as error:
        why = error.strerror or error
        raise BadInput(f"Cannot listen on {host}:{port}: {why}. Choose another --port or --host.") from None
    except KeyboardInterrupt:
        return


def _tune_garbage_collector() -> None:
    """Make collections rare. Nearly all that a short command allocates lives until it ends, so they find little."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # skips the full collection at exit


def _parameters(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair or pair.startswith("=")]:
        raise click.BadParameter(f"{bad[0]!r} is not of the form NAME=VALUE.")
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}


def _codes(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    codes = tuple(code for value in values for code in value.replace(",", " ").split())
    for message in filter(None, map(settings.unknown_code, codes)):
        raise click.BadParameter(message)
    return codes


def _overridden(scenario: Scenario, argo: str | None, parameters: dict[str, str]) -> Scenario:
    """The scenario with what `--argo` and `-p` give."""
    return replace(scenario, argo=argo or scenario.argo, parameters={**scenario.parameters, **parameters})


_argo_option = click.option(
    "--argo", type=click.Choice(list(RELEASES)), help="The release, in place of the scenario's."
)
_parameter_option = click.option(
    "-p", "--parameter", multiple=True, metavar="NAME=VALUE", callback=_parameters, help="As argo submit -p."
)
_jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: one for each core]"
)
_runs_option = click.option(
    "--runs", type=click.IntRange(1), metavar="N", help="How many to draw.  [default: the scenario's, or 2000]"
)
_library_option = click.option(
    "--library",
    "libraries",
    multiple=True,
    type=click.Path(exists=True),
    metavar="DIR",
    help="Also read libraries and cluster settings here. May be repeated.",
)


@main.command()
@click.argument("source")
@_argo_option
@click.option(
    "--fail", metavar="oom,1,oom", help="How each step's pods end, in turn. Replaces the scenario's failures."
)
@_parameter_option
@_library_option
@click.option("--workflow", metavar="NAME", help="Which of the file's workflows runs.")
@click.option("--entrypoint", metavar="NAME", help="As argo submit --entrypoint.")
@click.option("--stand-ins", is_flag=True, help="Make up what a submitter, a caller or the cluster would supply.")
@click.option("--what-if", is_flag=True, help="Also try each kind of failure, and search for the worst case.")
@click.option("--template", metavar="NAME", help="The template for --what-if, which it implies.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def run(
    source: str,
    argo: str | None,
    fail: str | None,
    parameter: dict[str, str],
    libraries: tuple[str, ...],
    workflow: str | None,
    entrypoint: str | None,
    stand_ins: bool,
    what_if: bool,
    template: str | None,
    as_json: bool,
) -> None:
    """Print the run, and why Argo retried or stopped."""
    _tune_garbage_collector()
    what_if = what_if or template is not None
    if what_if and as_json:
        raise click.UsageError("--what-if prints text, so it does not go with --json.")
    chosen = {"workflow": workflow, "entrypoint": entrypoint, "stand_ins": stand_ins}
    given, scenario = sources.load(source, libraries, **{name: value for name, value in chosen.items() if value})
    scenario = _overridden(scenario, argo, parameter)
    if fail is not None:
        try:
            scenario = replace(scenario, failures=(parse_failures(fail),))
        except ScenarioError as error:
            raise BadInput(error.message, "--fail") from None

    result = run_with_findings(given, scenario)
    if as_json:
        terminal.show_json(result.to_dict())
        return
    lines = run_report.lines(given, scenario, result)
    if scenario.compare:
        lines += compare_report.lines(scenario)
    if what_if:
        lines += what_if_report.lines(given, scenario, result, template)
    terminal.show(lines)


@main.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--format", "output_format", type=click.Choice(list(FORMATS)), default="text", show_default=True)
@click.option("--argo", type=click.Choice(list(RELEASES)), help="The release that you run.")
@click.option(
    "-p",
    "--parameter",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parameters,
    help="As argo submit -p.",
)
@_library_option
@click.option("--ignore", multiple=True, metavar="CODE", callback=_codes, help="Do not report this. May be repeated.")
@click.option("--fail-on", type=click.Choice(list(SEVERITY_RANK)), help="The least that fails.  [default: warning]")
@click.option("--fix", is_flag=True, help="Apply the verified fixes, and report what is left.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and change nothing.")
@click.option("--upgrade-to", type=click.Choice(list(RELEASES)), help="Also report what this release would change.")
@click.option("--overview", "with_overview", is_flag=True, help="Also show how each pod template is retried.")
@click.option("--only-argo", is_flag=True, help="Pass over named files that are not Argo's, as is done in a folder.")
@_jobs_option
@click.pass_context
def check(
    context: click.Context,
    /,
    paths: tuple[str, ...],
    output_format: str,
    fix: bool,
    diff: bool,
    jobs: int | None,
    **options: Any,
) -> None:
    """Check files and folders, for CI.

    A scenario is held to its `expect`, and every workflow of a manifest to having no warning or error. Settings come
    from the nearest .retry-playground.yaml.
    """
    _tune_garbage_collector()
    if diff and output_format != "text":
        raise click.UsageError("--diff prints a diff, so it does not go with --format.")
    if options["with_overview"] and (diff or output_format not in ("text", "json")):
        raise click.UsageError("--overview goes with --format text or json, and not with --diff.")
    chosen = CheckOptions(
        with_fixes=fix or diff or output_format != "json", processes=jobs or usable_cores(), **options
    )
    context.exit(check_command.check(paths, chosen, output_format, "diff" if diff else "fix" if fix else ""))


@main.command()
@click.argument("source")
@_runs_option
@click.option("--template", metavar="NAME", help="Whose samples they are, and whose memory sizes are shown.")
@evidence.options
@_argo_option
@_parameter_option
@_library_option
@_jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print the odds as JSON.")
def odds(
    source: str,
    runs: int | None,
    template: str | None,
    argo: str | None,
    parameter: dict[str, str],
    libraries: tuple[str, ...],
    jobs: int | None,
    as_json: bool,
    **evidence_flags: str | None,
) -> None:
    """Print the chance of success, and what a run costs.

    It draws many runs from the scenario's `odds`, and ranks the causes of those that fail.
    """
    _tune_garbage_collector()
    given, scenario = sources.load(source, libraries)
    scenario = _overridden(scenario, argo, parameter)
    odds_command.show(given, files.pruned(scenario), runs, template, evidence_flags, jobs or usable_cores(), as_json)


@main.command()
@click.argument("source")
@click.option("--success", default="99%", show_default=True, metavar="SHARE", help="The wanted chance of success.")
@click.option(
    "--attempts",
    type=click.IntRange(1, MOST_ATTEMPTS),
    default=DEFAULT_ATTEMPTS,
    show_default=True,
    metavar="N",
    help="The most that it may use.",
)
@click.option("--template", metavar="NAME", help="The one to tune.  [default: the one that needs the most memory]")
@evidence.options
@_runs_option
@_argo_option
@_parameter_option
@_library_option
@_jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print the edited manifest and its odds as JSON.")
def tune(
    source: str,
    success: str,
    attempts: int,
    template: str | None,
    runs: int | None,
    argo: str | None,
    parameter: dict[str, str],
    libraries: tuple[str, ...],
    jobs: int | None,
    as_json: bool,
    **evidence_flags: str | None,
) -> None:
    """Find the cheapest memory sizes and retry limit that are safe enough.

    It prints the change to the manifest, with the odds before and after. It edits no file.
    """
    _tune_garbage_collector()
    given, scenario = sources.load(source, libraries)
    scenario = _overridden(scenario, argo, parameter)
    request = tune_command.Request(tune_command.aim(success), attempts, template, runs, evidence_flags)
    tune_command.show(given, files.pruned(scenario), request, jobs or usable_cores(), as_json)


@main.command()
@click.argument("source")
@click.option("--base", default=links.DEFAULT, show_default=True, metavar="URL", help="The page's address.")
@_library_option
def link(source: str, base: str, libraries: tuple[str, ...]) -> None:
    """Print a share link. It holds the whole manifest."""
    address = links.encode(files.pruned(sources.load(source, libraries)[1]), base)
    terminal.show([[Text(address)]])
    if warning := links.length_warning(address):
        terminal.show([[Text(f"Warning: {warning}")]], err=True)


@main.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False))
def export(directory: str) -> None:
    """Write the page as a static site."""
    from playground.site import export as export_site

    export_site(Path(directory))
    terminal.show([[Text(f"Wrote the site to {directory}. Any static host can serve it.")]])
