"""Reading an exit code that is not there. Only a pod whose `main` container ended has one."""

from collections.abc import Iterator
from functools import partial

from playground.argo import tags
from playground.argo.controller.scope.expansion import is_loop
from playground.lint.edits import dags
from playground.lint.edits.changes import strings_in
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import Call, RunIndex, is_read
from playground.model.document import Place
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_SUFFIX = ".exitCode"


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    loops = {(call.holder.name, call.data.get("name")) for call in evidence.calls if is_loop(call.data)}
    for call in evidence.calls:
        if loops:
            yield from _of_loops(evidence, call, loops)
        if "hooks" in call.data and call.holder.type == "Steps":
            yield from _in_hooks(evidence, call)

    for node, use in evidence.tags:
        for name, step in _read_by(evidence, use.tag) if use.value is None else ():
            if (place := next(evidence.locate(node, use.tag), None)) and is_read(node, place):
                yield from _lost(evidence, name, step, place, node)
    for wait in {(wait.place, wait.values.get("tag")): wait for wait in evidence.result.waits}.values():
        if wait.rule == "missing-value" and wait.place:
            tag = wait.values["tag"]
            place = next((field for field, value in strings_in(wait.place) if tag in value), wait.place)
            for name, step in _read_by(evidence, tag):
                yield from _lost(evidence, name, step, place, None)


def _read_by(evidence: RunIndex, tag: str) -> Iterator[tuple[str, str]]:
    """Each exit code that a tag needs, with its step."""
    for name in inspection.needs(tag, evidence.release) if "exitCode" in tag else ():
        if name.startswith(("steps.", "tasks.")) and name.endswith(_SUFFIX):
            yield name, name.removesuffix(_SUFFIX).partition(".")[2]


def _consequence(evidence: RunIndex) -> str:
    if evidence.release.waits_for_missing_references:
        return f"Argo {evidence.release.name} waits for it for ever, with no message."
    return f"Argo {evidence.release.name} leaves the tag as text: it equals no number, and bare it breaks a `when`."


def _of_loops(evidence: RunIndex, call: Call, loops: set[tuple[str, str | None]]) -> Iterator[Diagnostic]:
    for place, value in strings_in(call.place):
        for tag in tags.find(value) if "exitCode" in value else ():
            for name, step in _read_by(evidence, tag):
                if (call.holder.name, step) in loops:
                    message = f"{words.code(step)} is a loop, and a loop has no exit code. {_consequence(evidence)}"
                    remedies = partial(dags.branch_on_depends, call.holder.place, step)
                    yield Diagnostic("no-exit-code", place, message, name, remedies)


def _in_hooks(evidence: RunIndex, call: Call) -> Iterator[Diagnostic]:
    name = f"steps.{call.data.get('name')}{_SUFFIX}"
    for key, hook in call.data["hooks"].items():
        if name in inspection.shape_of(hook.get("expression", ""), evidence.release).variables:
            message = f"A step's hook sees that step's `status` but not its exit code, so {words.code(name)} is nil."
            yield Diagnostic("no-exit-code", call.place.at("hooks", key, "expression"), message, name)


def _lost(evidence: RunIndex, name: str, step: str, place: Place, reader: Node | None) -> Iterator[Diagnostic]:
    if reader and reader.is_hook and "hooks" in place.path:
        message = f"A hook's arguments do not get {words.code(name)}, on any release. The tag stays as text."
        yield Diagnostic("no-exit-code", place, message, name)
        return
    own = [node for node in evidence.result.nodes if node.step == step and node.exit_code is None and not node.is_hook]
    source = next((node for node in reversed(own) if node.type in ("Pod", "Skipped")), None)
    if source is None:
        why = "is no single pod that has ended before this, and so has no exit code here"
    elif source.phase not in ("Skipped", "Omitted"):
        why = f"ended with {words.code(source.message)}, and so has no exit code"
    elif evidence.guesses:
        return
    else:
        why = f"was {source.phase.lower()}, and so has no exit code"
    message = f"{words.code(step)} {why}. {_consequence(evidence)}"
    yield Diagnostic("no-exit-code", place, message, name)
