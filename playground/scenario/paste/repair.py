"""Repairs that turn pasted text into YAML. None adds or removes a line, so line numbers stay those of the user."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from playground.lang.go import json as go_json
from playground.model.errors import ArgoError, OverBudget, ScenarioError
from playground.model.reading import (
    AssumptionKind,
)
from playground.scenario.log import ReadingLog
from playground.scenario.paste.columns import original_location, restore_columns
from playground.scenario.paste.line_numbers import without_line_numbers
from playground.support.work import checkpoint
from playground.support.yaml import tree
from playground.support.yaml.tree import Stream

_MAX_RETRIED_CHARACTERS = 100_000  # a longer text is not parsed again after a repair
_BLOCK_HEADER = re.compile(r"([ -]*+)(?:([^\s:#][^:#]*+): ++)?(?:[&!]\S++ ++)?[|>][-+\d]{0,2} *+(?:#.*)?")
_YAML_BLOCKS = ("podSpecPatch", "workflowDefaults", "config")  # text that is itself YAML

_SPECIAL_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_INVISIBLE = "\u200b\ufeff\u2060"
PLAIN_SPACES = dict.fromkeys(map(ord, _SPECIAL_SPACES), " ") | dict.fromkeys(map(ord, _INVISIBLE), "")
_SPECIAL_SPACE_IN_LAYOUT = re.compile(f"^[ >-]*+(?:[\\w.-]++:)? *+[{_SPECIAL_SPACES}{_INVISIBLE}]")
_QUOTE_MARK = re.compile(r" {0,3}> ?")
_FENCE = re.compile(r" *+(?:```++|~~~++) *+(?:[\w+-]++(?: [^`]*+)?)?")
_TIGHT_FENCE = re.compile(r"^[^`]*+```(?=.*: )|``` *+$")  # in a chat, fences touch the text
_FIELD_LINE = re.compile(
    r"""[\s\[{-]*+"?(?:apiVersion|kind|spec|name|template\w*|retry\w+|limit|backoff|expression|podSpecPatch"""
    r"""|containers?|steps|tasks|workflowDefaults)"?:"""
)
_PROMPT = re.compile(r"(?:\S{0,80} ?[$%❯>] )?(?:kubectl|k|argo|helm|cat|oc|kustomize) [^:]*")
_SENTENCE = re.compile(r"[A-Z][^\s:]*+(?: [^:]*+(?::.*)?)?(?<![\"'])")
_AFTER_COMMAND = re.compile(r"EO[FT] *|\S{0,80} ?[$%❯] *")  # the end of a here-document, or an empty prompt
_HELM_PART = re.compile(r"(HOOKS|MANIFEST|NOTES): *")
_HELM_DEBUG = re.compile(r"\w++\.go:\d++: .*\[debug\].*")
_TERRAFORM_HEREDOC = re.compile(r" *+\w++ *+= *+<<-?(\w++) *")
_DOTS = r"(?:\.{3,}+|…++|\. \. \.|<snip>)"
_ELLIPSIS = rf"(?:{_DOTS}|[\[({{<] ?{_DOTS} ?[\])}}>])"
_ELLIPSIS_LINE = re.compile(rf" *+(?:- ++)?(?:{_ELLIPSIS}(?: [^:]*+)?|\.\.)")
_ELLIPSIS_VALUE = re.compile(rf"(?<=:) ++{_ELLIPSIS} *+(?:#.*)?$|, *+{_DOTS}(?= *+[\]}}])")
_HELM_ESCAPE = re.compile(
    r"""\{\{-? *+(?:printf? ++(?:"%[sv]" ++)?)?(?:`([^`]*+)`|"((?:[^"\\\n]|\\.)*+)") *+(\| *+s?quote *+)?-?\}\}"""
)
_HELM_COMMENT = re.compile(r"\{\{-? ?/\*(?:(?!\*/|\{\{-? ?/\*).)*+\*/ ?-?\}\}", re.DOTALL)
_JINJA_ESCAPE = re.compile(r"\{%-? *+(?:end)?raw *+-?%\}|\{\{ *+'(\{\{[^'\n]*+|\}\})' *+\}\}")
_JSON_PIECE = re.compile(r'\s*+(\{\s*+)?"\w++" *+:')
_SURROGATE_PAIR = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


class RepairedText(NamedTuple):
    stream: Stream
    lines: list[str]  # as they were parsed
    has_ellipses: bool  # parts were left out with `...`


def parse(log: ReadingLog) -> RepairedText:
    """Repair and parse the text of `log`, and record each repair in it. Raises ScenarioError."""
    lines = list(log.lines)
    lines[0] = lines[0].removeprefix("\ufeff")
    for repair in (
        _replace_special_spaces,
        _drop_quote_marks,
        _drop_line_numbers,
        _keep_fenced,
        _drop_prompts,
        _drop_helm_report,
        _keep_heredocs,
        _drop_prose,
    ):
        repair(lines, log)
        checkpoint()
    has_ellipses = _drop_ellipses(lines, log)
    text = _undo_escapes("\n".join(lines), log)
    text = _with_brackets(text, log)
    if text.lstrip().startswith(("{", "[")):  # JSON spells some characters in a way that YAML does not have
        text = _SURROGATE_PAIR.sub(lambda match: json.loads(f'"{match[0]}"') if match[0][2:] else match[0], text)
    try:
        stream, lines = tree.parse(text), text.split("\n")
    except ScenarioError as error:
        if (indented := _with_first_line_indented(text, log)) is None:
            raise ScenarioError(error.message, original_location(error.location, text.split("\n"), log.lines)) from None
        stream, lines = indented
    restore_columns(stream.documents, lines, log.lines)
    return RepairedText(stream, text.split("\n"), has_ellipses)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _structural_lines(lines: list[str]) -> Iterator[int]:
    """The indices of the lines that are YAML, and not the text of a block scalar such as a script."""
    deeper_than = None
    for index, line in enumerate(lines):
        if not index % 1000:
            checkpoint()
        if deeper_than is not None and (not line.strip() or _indent(line) > deeper_than):
            continue
        deeper_than = None
        yield index
        if (header := _BLOCK_HEADER.fullmatch(line)) and header[2] not in _YAML_BLOCKS:
            deeper_than = len(header[1]) if header[2] else len(header[1]) - 2


def _replace_special_spaces(lines: list[str], log: ReadingLog) -> None:
    if log.text.isascii():
        return
    if first := next(
        (index + 1 for index in _structural_lines(lines) if _SPECIAL_SPACE_IN_LAYOUT.match(lines[index])), None
    ):
        lines[:] = [line.translate(PLAIN_SPACES) for line in lines]
        log.assume(first, AssumptionKind.SPECIAL_SPACES)


def _drop_quote_marks(lines: list[str], log: ReadingLog) -> None:
    if any(lines) and all(_QUOTE_MARK.match(line) for line in lines if line):
        lines[:] = [line.partition(">")[2].removeprefix(" ") for line in lines]
        log.assume(1, AssumptionKind.QUOTE_MARKS)


def _drop_line_numbers(lines: list[str], log: ReadingLog) -> None:
    if bare := without_line_numbers(lines):
        log.assume(
            next(number for number, line in enumerate(bare, 1) if line != lines[number - 1]),
            AssumptionKind.LINE_NUMBERS,
        )
        lines[:] = bare


def _keep_fenced(lines: list[str], log: ReadingLog) -> None:
    """Blank all but the code blocks that hold YAML, each of which becomes a document."""
    if "```" not in log.text and "~~~" not in log.text:
        return
    fences = [index for index in _structural_lines(lines) if _FENCE.fullmatch(lines[index])]
    tight = [index for index in _structural_lines(lines) if lines[index].count("```") == 1]
    if not fences and not (len(tight) > 1 and all(_TIGHT_FENCE.search(lines[index]) for index in tight)):
        return
    fences = sorted({*fences, *tight})
    if any(_indent(line) < _indent(lines[fences[0]]) and _FIELD_LINE.match(line) for line in lines[: fences[0]]):
        return  # it is inside a value in quotes
    if len(fences) == 1 and not any(_FIELD_LINE.match(line) for line in lines[fences[0] :]):
        fences.insert(0, -1)  # only the closing fence was copied
    kept = [""] * len(lines)
    for start, end in zip(fences[::2], [*fences[1::2], len(lines)], strict=False):
        first = "" if start < 0 or _FENCE.fullmatch(lines[start]) else lines[start].partition("```")[2]
        last = [re.split("```|~~~", line)[0] for line in lines[end : end + 1]]
        block = [first or "---", *lines[start + 1 : end], *last]
        if any(map(_FIELD_LINE.match, block)):
            kept[max(start, 0) : end + 1] = block[start < 0 :]
    lines[:] = kept
    log.assume(max(fences[0], 0) + 1, AssumptionKind.CODE_FENCES)


def _drop_prompts(lines: list[str], log: ReadingLog) -> None:
    """Replace each shell command with a document separator."""
    bare = (index for index, line in enumerate(lines) if line[:1] not in " #" and ": " not in line)
    prompts = [index for index in bare if _PROMPT.fullmatch(lines[index])]
    for index in prompts:
        lines[index] = "---"
    if prompts:
        lines[:] = ["" if _AFTER_COMMAND.fullmatch(line) else line for line in lines]
        log.assume(prompts[0] + 1, AssumptionKind.SHELL_COMMAND)


def _drop_helm_report(lines: list[str], log: ReadingLog) -> None:
    """Blank what `helm install --dry-run` and `--debug` print besides manifests."""
    has_parts = "\nMANIFEST:" in log.text
    if has_parts or "[debug]" in log.text:
        before, is_manifest = lines.copy(), not has_parts
        for index, line in enumerate(before):
            if has_parts and (part := _HELM_PART.fullmatch(line)):
                lines[index], is_manifest = "---", part[1] != "NOTES"
            elif not is_manifest or _HELM_DEBUG.fullmatch(line):
                lines[index] = ""
        if lines != before:
            log.assume(1, AssumptionKind.HELM_OUTPUT)


def _keep_heredocs(lines: list[str], log: ReadingLog) -> None:
    """Blank all but the here-documents (`<<YAML` to `YAML`) of Terraform's `kubectl_manifest`."""
    if "<<" not in log.text or not any(line.startswith('resource "') for line in lines):
        return
    kept, closing = [], None
    for line in lines:
        if closing:
            closing = None if line.strip() == closing else closing
            kept.append(line.replace("$${", "${") if closing else "")
        else:
            closing = (opening := _TERRAFORM_HEREDOC.fullmatch(line)) and opening[1]
            kept.append("---" if closing else "")
    if "---" in kept:
        lines[:] = kept
        log.assume(kept.index("---") + 1, AssumptionKind.TERRAFORM_HEREDOCS)


def _drop_prose(lines: list[str], log: ReadingLog) -> None:
    """Blank the sentences above and below the YAML, as in a message with no code fences."""
    for indices in (range(len(lines)), reversed(range(len(lines)))):
        for index in indices:
            if _SENTENCE.fullmatch(lines[index]):
                lines[index] = ""
                log.assume(index + 1, AssumptionKind.PROSE)
            elif lines[index].strip():
                break


def _drop_ellipses(lines: list[str], log: ReadingLog) -> bool:
    """Blank each `...` that stands for omitted fields, and return whether there was one."""
    if not any(mark in log.text for mark in ("..", "…", ". . .", "<snip>")):
        return False
    ellipses = []
    written = [index for index in _structural_lines(lines) if lines[index].strip() and lines[index].lstrip()[0] != "#"]
    for index, following in zip(written, [*written[1:], None], strict=False):
        line, after = lines[index], "---" if following is None else lines[following]
        if line.rstrip() == "..." and after.startswith(("---", "apiVersion:")):  # YAML's own end of a document
            lines[index] = "---"
            continue
        lines[index] = "" if _ELLIPSIS_LINE.fullmatch(line.rstrip()) else _ELLIPSIS_VALUE.sub("", line)
        if lines[index] != line:
            ellipses.append(index + 1)
            if not lines[index] and line.lstrip().startswith("- ") and _indent(after) == _indent(line) + 2:
                lines[index] = line[: _indent(line) + 1]  # the item goes on below
    if ellipses:
        log.assume(ellipses[0], AssumptionKind.ELLIPSIS)
    return bool(ellipses)


def _undo_escapes(text: str, log: ReadingLog) -> str:
    """Render the Helm and Jinja constructs that need no values: comments and escaped tags."""
    if "{{" not in text and "{%" not in text:
        return text
    for pattern, render, kind in (
        (_HELM_COMMENT, lambda match: "\n" * match[0].count("\n"), AssumptionKind.HELM_COMMENTS),
        (_HELM_ESCAPE, _helm_literal, AssumptionKind.HELM_ESCAPES),
        (_JINJA_ESCAPE, lambda match: match[1] or "", AssumptionKind.JINJA_ESCAPES),
    ):
        if first := next((match for match in pattern.finditer(text) if render(match) != match[0]), None):
            log.assume(text.count("\n", 0, first.start()) + 1, kind)
            text = pattern.sub(render, text)
    return text


def _helm_literal(match: re.Match[str]) -> str:
    literal = match[1] if match[2] is None else re.sub(r'\\(["\\])', r"\1", match[2])
    if "{{" not in literal and "}}" not in literal:  # some other Go template, such as one for kubectl
        return match[0]
    return json.dumps(literal, ensure_ascii=False) + "\n" * literal.count("\n") if match[3] else literal


def _with_brackets(text: str, log: ReadingLog) -> str:
    """Add the brackets around fields or items that were copied from the middle of a JSON document."""
    if len(text) > _MAX_RETRIED_CHARACTERS or not (start := _JSON_PIECE.match(text)):
        return text
    opening, closing = "[]" if start[1] else "{}"
    before, piece = text[: len(text) - len(text.lstrip())], text.strip()
    whole = f"{opening}{piece.removesuffix(',')}{closing}"
    if _is_json(piece) or not _is_json(whole):
        return text
    log.assume(before.count("\n") + 1, AssumptionKind.PARTIAL_JSON, opening + closing)
    return before + whole + text[len(text.rstrip()) :]


def _is_json(text: str) -> bool:
    try:
        go_json.check(text)
    except (ArgoError, OverBudget):
        return False
    return True


def _with_first_line_indented(text: str, log: ReadingLog) -> tuple[Stream, list[str]] | None:
    """Parse again with the first line indented: a selection that starts at a word loses that line's indentation."""
    if len(text) > _MAX_RETRIED_CHARACTERS:
        return None
    lines = text.split("\n")
    written = [index for index, line in enumerate(lines) if line.strip(" -")[:1] not in ("", "#")]
    if len(written) < 2:
        return None
    first, least = written[0], min(_indent(lines[index]) for index in written[1:])
    line = lines[first].lstrip(" ")
    if least <= _indent(lines[first]):
        return None
    for indent in (least - 2, least, least - 4) if line.startswith("- ") else (least,):
        lines[first] = " " * indent + line
        try:
            stream = tree.parse("\n".join(lines))
        except ScenarioError:
            continue
        log.assume(first + 1, AssumptionKind.FIRST_LINE_INDENT)
        return stream, lines
    return None
