"""Pasted text made into YAML. Every repair works within a line, so that lines still point into the user's text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from playground.lang.go import json as go_json
from playground.model.errors import ArgoError, OverBudget, ScenarioError
from playground.scenario.paste.columns import restore_columns
from playground.scenario.remarks import Remarks
from playground.support.work import checkpoint
from playground.support.yaml import tree as yaml_text
from playground.support.yaml.tree import Stream

_LONGEST_SELECTION = 100_000  # characters that are worth parsing again
_BLOCK_HEADER = re.compile(r"([ -]*+)(?:([^\s:#][^:#]*+): ++)?(?:[&!]\S++ ++)?[|>][-+\d]{0,2} *+(?:#.*)?")
_YAML_BLOCKS = ("podSpecPatch", "workflowDefaults", "config")  # text that is itself YAML

_ODD_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_INVISIBLE = "\u200b\ufeff\u2060"
_SPACES = dict.fromkeys(map(ord, _ODD_SPACES), " ") | dict.fromkeys(map(ord, _INVISIBLE), "")
_ODD_LAYOUT = re.compile(f"^[ >-]*+(?:[\\w.-]++:)? *+[{_ODD_SPACES}{_INVISIBLE}]")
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
_GAP = rf"(?:{_DOTS}|[\[({{<] ?{_DOTS} ?[\])}}>])"
_GAP_LINE = re.compile(rf" *+(?:- ++)?(?:{_GAP}(?: [^:]*+)?|\.\.)")
_GAP_VALUE = re.compile(rf"(?<=:) ++{_GAP} *+(?:#.*)?$|, *+{_DOTS}(?= *+[\]}}])")
_HELM_ESCAPE = re.compile(
    r"""\{\{-? *+(?:printf? ++(?:"%[sv]" ++)?)?(?:`([^`]*+)`|"((?:[^"\\\n]|\\.)*+)") *+(\| *+s?quote *+)?-?\}\}"""
)
_HELM_COMMENT = re.compile(r"\{\{-? ?/\*(?:(?!\*/|\{\{-? ?/\*).)*+\*/ ?-?\}\}", re.DOTALL)
_JINJA_ESCAPE = re.compile(r"\{%-? *+(?:end)?raw *+-?%\}|\{\{ *+'(\{\{[^'\n]*+|\}\})' *+\}\}")
_JSON_PIECE = re.compile(r'\s*+(\{\s*+)?"\w++" *+:')
_SURROGATE_PAIR = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


class Tidied(NamedTuple):
    stream: Stream
    lines: list[str]  # as they were parsed
    has_gaps: bool  # parts were left out with `...`


def parse(remarks: Remarks) -> Tidied:
    """The documents in the text of `remarks`, which is told of each repair. Raises ScenarioError."""
    lines = list(remarks.lines)
    lines[0] = lines[0].removeprefix("\ufeff")
    for repair in (
        _mend_spaces,
        _drop_quote_marks,
        _keep_fenced,
        _drop_prompts,
        _drop_helm_report,
        _keep_heredocs,
        _drop_prose,
    ):
        repair(lines, remarks)
        checkpoint()
    has_gaps = _drop_gaps(lines, remarks)
    text = _undo_escapes("\n".join(lines), remarks)
    text = _with_brackets(text, remarks)
    if text.lstrip().startswith(("{", "[")):  # JSON spells some characters in a way that YAML does not have
        text = _SURROGATE_PAIR.sub(lambda match: json.loads(f'"{match[0]}"') if match[0][2:] else match[0], text)
    try:
        stream, lines = yaml_text.parse(text), text.split("\n")
    except ScenarioError:
        if (indented := _with_first_line_indented(text, remarks)) is None:
            raise
        stream, lines = indented
    restore_columns(stream.documents, lines, remarks.lines)
    return Tidied(stream, text.split("\n"), has_gaps)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _structure(lines: list[str]) -> Iterator[int]:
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


def _mend_spaces(lines: list[str], remarks: Remarks) -> None:
    if remarks.text.isascii():
        return
    if first := next((index + 1 for index in _structure(lines) if _ODD_LAYOUT.match(lines[index])), None):
        lines[:] = [line.translate(_SPACES) for line in lines]
        remarks.assume(first, "No-break and other special spaces, as web pages have them, were read as plain spaces.")


def _drop_quote_marks(lines: list[str], remarks: Remarks) -> None:
    if any(lines) and all(_QUOTE_MARK.match(line) for line in lines if line):
        lines[:] = [line.partition(">")[2].removeprefix(" ") for line in lines]
        remarks.assume(1, "The `>` that quotes each line was passed over.")


def _keep_fenced(lines: list[str], remarks: Remarks) -> None:
    """Blank all but the code blocks that hold YAML, each of which becomes a document."""
    if "```" not in remarks.text and "~~~" not in remarks.text:
        return
    fences = [index for index in _structure(lines) if _FENCE.fullmatch(lines[index])]
    tight = [index for index in _structure(lines) if lines[index].count("```") == 1]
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
    remarks.assume(max(fences[0], 0) + 1, "Only the YAML inside the code fences was read.")


def _drop_prompts(lines: list[str], remarks: Remarks) -> None:
    """A shell command ends the output of the one before it."""
    bare = (index for index, line in enumerate(lines) if line[:1] not in " #" and ": " not in line)
    prompts = [index for index in bare if _PROMPT.fullmatch(lines[index])]
    for index in prompts:
        lines[index] = "---"
    if prompts:
        lines[:] = ["" if _AFTER_COMMAND.fullmatch(line) else line for line in lines]
        remarks.assume(prompts[0] + 1, "The shell command was passed over.")


def _drop_helm_report(lines: list[str], remarks: Remarks) -> None:
    """`helm install --dry-run` and `--debug` print more than manifests."""
    has_parts = "\nMANIFEST:" in remarks.text
    if has_parts or "[debug]" in remarks.text:
        before, is_manifest = lines.copy(), not has_parts
        for index, line in enumerate(before):
            if has_parts and (part := _HELM_PART.fullmatch(line)):
                lines[index], is_manifest = "---", part[1] != "NOTES"
            elif not is_manifest or _HELM_DEBUG.fullmatch(line):
                lines[index] = ""
        if lines != before:
            remarks.assume(1, "Of Helm's output, only the manifests were read.")


def _keep_heredocs(lines: list[str], remarks: Remarks) -> None:
    """Terraform's `kubectl_manifest` holds its YAML between `<<YAML` and `YAML`."""
    if "<<" not in remarks.text or not any(line.startswith('resource "') for line in lines):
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
        remarks.assume(kept.index("---") + 1, "Only the YAML inside Terraform's here-documents was read.")


def _drop_prose(lines: list[str], remarks: Remarks) -> None:
    """Sentences above and below the YAML, as in a message with no code fences."""
    for indices in (range(len(lines)), reversed(range(len(lines)))):
        for index in indices:
            if _SENTENCE.fullmatch(lines[index]):
                lines[index] = ""
                remarks.assume(index + 1, "This line was taken for a sentence, and passed over.")
            elif lines[index].strip():
                break


def _drop_gaps(lines: list[str], remarks: Remarks) -> bool:
    if not any(mark in remarks.text for mark in ("..", "…", ". . .", "<snip>")):
        return False
    gaps = []
    written = [index for index in _structure(lines) if lines[index].strip() and lines[index].lstrip()[0] != "#"]
    for index, following in zip(written, [*written[1:], None], strict=False):
        line, after = lines[index], "---" if following is None else lines[following]
        if line.rstrip() == "..." and after.startswith(("---", "apiVersion:")):  # YAML's own end of a document
            lines[index] = "---"
            continue
        lines[index] = "" if _GAP_LINE.fullmatch(line.rstrip()) else _GAP_VALUE.sub("", line)
        if lines[index] != line:
            gaps.append(index + 1)
            if not lines[index] and line.lstrip().startswith("- ") and _indent(after) == _indent(line) + 2:
                lines[index] = line[: _indent(line) + 1]  # the item goes on below
    if gaps:
        remarks.assume(gaps[0], "`...` was taken for parts that are left out, here and wherever else it stands.")
    return bool(gaps)


def _undo_escapes(text: str, remarks: Remarks) -> str:
    """Write what Helm or Jinja would, where that takes no values."""
    if "{{" not in text and "{%" not in text:
        return text
    for pattern, render, message in (
        (_HELM_COMMENT, lambda match: "\n" * match[0].count("\n"), "Helm's comments were passed over."),
        (_HELM_ESCAPE, _helm_literal, "Helm's escapes around Argo's tags were undone, as `helm template` would."),
        (_JINJA_ESCAPE, lambda match: match[1] or "", "Jinja's escapes around Argo's tags were undone."),
    ):
        if first := next((match for match in pattern.finditer(text) if render(match) != match[0]), None):
            remarks.assume(text.count("\n", 0, first.start()) + 1, message)
            text = pattern.sub(render, text)
    return text


def _helm_literal(match: re.Match[str]) -> str:
    literal = match[1] if match[2] is None else re.sub(r'\\(["\\])', r"\1", match[2])
    if "{{" not in literal and "}}" not in literal:  # some other Go template, such as one for kubectl
        return match[0]
    return json.dumps(literal, ensure_ascii=False) + "\n" * literal.count("\n") if match[3] else literal


def _with_brackets(text: str, remarks: Remarks) -> str:
    """Fields or items copied from the middle of JSON lack what stood around them."""
    if len(text) > _LONGEST_SELECTION or not (start := _JSON_PIECE.match(text)):
        return text
    opening, closing = "[]" if start[1] else "{}"
    before, piece = text[: len(text) - len(text.lstrip())], text.strip()
    whole = f"{opening}{piece.removesuffix(',')}{closing}"
    if _is_json(piece) or not _is_json(whole):
        return text
    remarks.assume(
        before.count("\n") + 1, f"This was taken for a piece of JSON, and `{opening}{closing}` put around it."
    )
    return before + whole + text[len(text.rstrip()) :]


def _is_json(text: str) -> bool:
    try:
        go_json.check(text)
    except (ArgoError, OverBudget):
        return False
    return True


def _with_first_line_indented(text: str, remarks: Remarks) -> tuple[Stream, list[str]] | None:
    """A selection that starts at the first word leaves that line's indentation behind."""
    if len(text) > _LONGEST_SELECTION:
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
            stream = yaml_text.parse("\n".join(lines))
        except ScenarioError:
            continue
        remarks.assume(first + 1, "The first line was indented to fit the rest.")
        return stream, lines
    return None
