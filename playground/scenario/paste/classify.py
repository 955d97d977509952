"""The choice of the document that runs, and its completion if it is only a fragment. No release is involved yet."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, NoReturn

from playground.model.errors import ScenarioError
from playground.model.reading import AssumptionKind
from playground.scenario.log import ReadingLog
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS, RUNNABLE, KubeObject
from playground.scenario.parsing import ParsedFile, parse_file, parse_privately
from playground.scenario.paste import completion, other_formats
from playground.scenario.paste.fragments import FragmentAssembler, nest_under
from playground.scenario.replay import recorded, stored
from playground.scenario.replay.recorded import RecordedRun
from playground.support import words
from playground.support.yaml.tree import YamlNode

MAX_FRAGMENT_CHARACTERS = 200_000


class ClassifiedManifest(NamedTuple):
    """The objects of a manifest, not yet decoded. It is shared through a cache: never change it."""

    main: KubeObject
    file: ParsedFile  # its objects include `main`, and those recovered from a recorded run
    log: ReadingLog
    run: RecordedRun | None = None  # the run that `main`'s status records
    is_fragment: bool = False  # `main` was completed, and gets stand-ins for what it still lacks


def classify(manifest: str, workflow: str | None = None, entrypoint: str | None = None) -> ClassifiedManifest:
    """`workflow` and `entrypoint` are those of a scenario. Raises ScenarioError if there is nothing to run."""
    return _classify(manifest, workflow, entrypoint is not None)


@lru_cache(maxsize=1)
def _classify(manifest: str, workflow: str | None, is_entrypoint_given: bool) -> ClassifiedManifest:
    parsed = parse_file(manifest)
    main = _chosen(parsed, workflow, is_entrypoint_given)
    run = recorded.read_run(main.node) if main and main.kind == "Workflow" else None
    if main is None or (not run and _is_partial(main, parsed, is_entrypoint_given)):
        return _from_fragments(parse_privately(manifest), workflow, is_entrypoint_given)
    log = parsed.log.copy()
    for node in parsed.fragments:
        log.assume(node, AssumptionKind.FRAGMENT_IGNORED)
    if run:
        parsed = replace(parsed, objects=[*parsed.objects, *stored.recover(main, parsed.objects, run, log)])
    elif not _has_name(main) and not main.container:
        log.assume(main.node.at("metadata"), AssumptionKind.NO_NAME)
    return ClassifiedManifest(main, parsed, log, run)


def _chosen(parsed: ParsedFile, workflow: str | None, is_entrypoint_given: bool) -> KubeObject | None:
    if workflow is None:
        return parsed.default_workflow or (next(iter(parsed.selectors), None) if is_entrypoint_given else None)
    if (main := parsed.select(workflow)) is None:
        names = words.listing([words.code(name, 60) for name in parsed.selectors.values()])
        advice = f"The manifest has {names}." if names else "The manifest has none."
        raise ScenarioError(f"There is no workflow named {words.code(workflow, 60)}. {advice}")
    return main


def _has_name(main: KubeObject) -> bool:
    return any(main.node.at("metadata", key).value for key in ("name", "generateName"))


def _is_partial(main: KubeObject, parsed: ParsedFile, is_entrypoint_given: bool) -> bool:
    can_start = main.kind == "Workflow" or main.has_entrypoint or is_entrypoint_given
    return parsed.has_ellipses or not can_start or not {"kind", "metadata"} <= main.node.fields.keys()


def _from_fragments(parsed: ParsedFile, workflow: str | None, is_entrypoint_given: bool) -> ClassifiedManifest:
    """Make something that runs of a file that has nothing complete. This changes the file's trees."""
    log = parsed.log
    if main := _chosen(parsed, workflow, is_entrypoint_given):
        for node in parsed.fragments:
            log.assume(node, AssumptionKind.FRAGMENT_IGNORED)
    elif not parsed.objects and (refusal := other_formats.recognise(log.text)):
        raise refusal
    else:
        main = _make_main(parsed) or _refuse(parsed)
    metadata = main.node.fields.setdefault("metadata", YamlNode(None))
    if metadata.value is None:
        metadata.value = {}
    if not _has_name(main):
        metadata.fields["name"] = YamlNode("pasted")
    if main.node.at("spec").value is None:
        main.node.fields["spec"] = YamlNode({})
    if len(log.text) > MAX_FRAGMENT_CHARACTERS:
        if not (main.has_entrypoint or is_entrypoint_given):
            limit = f"the playground's limit of {MAX_FRAGMENT_CHARACTERS:,} characters"
            message = f"This has no `entrypoint`, and is longer than {limit} for completing a fragment. Add one."
            raise ScenarioError(message, log.locate(main.node))
        log.assume(None, AssumptionKind.FRAGMENT_TOO_LONG, MAX_FRAGMENT_CHARACTERS)
        return ClassifiedManifest(main, parsed, log)
    completion.complete(main, parsed.objects, log)
    return ClassifiedManifest(main, parsed, log, is_fragment=True)


def _make_main(parsed: ParsedFile) -> KubeObject | None:
    """What to run where nothing is ready to: the fragments, a library, or a pod under the controller's defaults."""
    log, assembler = parsed.log, FragmentAssembler(parsed.repaired_lines, parsed.log)
    for node in parsed.fragments:
        assembler.add(node)
    if not assembler.line:
        if library := next(iter(parsed.selectors), None):
            log.assume(library.node, AssumptionKind.LIBRARY_RUNS, library.kind)
            return library
        if not any(one.kind in (DEFAULTS, CONTROLLER_SETTINGS) for one in parsed.objects):
            return None
        log.assume(None, AssumptionKind.DEFAULTS_ALONE)
    parsed.objects.insert(0, KubeObject("Workflow", nest_under(assembler.spec(), "spec")))
    return parsed.objects[0]


def _refuse(parsed: ParsedFile) -> NoReturn:
    advice = "Paste a Workflow, a WorkflowTemplate or a CronWorkflow, or a piece of one such as its `retryStrategy`."
    for node in parsed.other_kinds:
        kind, line = node.at("kind").text, node.at("kind").line
        if kind in RUNNABLE:
            group = words.code(node.at("apiVersion").text, 60)
            raise ScenarioError(f"This `{kind}` is another project's: Argo's has `argoproj.io`, not {group}.", line)
        if right := words.nearest(kind, RUNNABLE):
            raise ScenarioError(f"A `{words.truncate(kind)}` cannot be run. Did you mean `{right}`?", line)
    if parsed.other_kinds:
        field = parsed.other_kinds[0].at("kind")
        raise ScenarioError(f"A `{words.truncate(field.text)}` cannot be run. {advice}", field.line)
    line = parsed.documents[0].line if parsed.documents else 1
    raise ScenarioError(f"There is no workflow in this text. {advice}", line)
