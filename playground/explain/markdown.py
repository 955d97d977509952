"""A run as Markdown, for an issue or a review. Nothing that a user wrote can become markup."""

import re
from collections.abc import Iterable, Sequence

from playground.explain import attempts
from playground.explain.attempts import AttemptRow, Series
from playground.explain.verdict import verdict
from playground.model.findings import Finding
from playground.model.releases import find_release
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.file.format import dump
from playground.support import words

MOST_SERIES = 10
MOST_ROWS = 20
MOST_FINDINGS = 30

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$]")
# GitHub links these even when they are escaped; only as code do they stay text.
_AUTOLINKED = re.compile(r"(\S*(?:@\w|#\d|://|www\.)\S*)")


def report(scenario: Scenario, result: Result, link: str | None = None) -> str:
    """The verdict, the attempts and `result.findings`, with the scenario folded away below them."""
    release, found = find_release(result.argo), verdict(result)
    release_name = f"Argo Workflows {release.version}" + (
        "" if release.released else " with a proposal that no release has"
    )
    blocks = [
        f"### {_prose(scenario.title or result.name)}",
        f"**{_prose(found.headline)}** {_prose(found.detail)}".rstrip(),
        f"Simulated for {release_name}." + (f" [Open in the playground](<{_escape_url(link)}>)." if link else ""),
    ]
    all_series = attempts.series(result)
    shown = [one for one in all_series if any(row.mark != "success" for row in one.rows)] or all_series[:1]
    for one in shown[:MOST_SERIES]:
        blocks += [f"Attempts of {_code(one.title)}:", _attempts(one)]
    if len(shown) > MOST_SERIES:
        blocks.append(f"{words.count(len(shown) - MOST_SERIES, 'more step')} had failures.")
    if result.findings:
        lines = [
            f"- **{finding.severity}** {_code(finding.code)}{_where(finding)}: {_prose(finding.message)}"
            for finding in result.findings[:MOST_FINDINGS]
        ]
        if len(result.findings) > MOST_FINDINGS:
            lines.append(f"- and {len(result.findings) - MOST_FINDINGS:,} more")
        blocks += ["Findings:", "\n".join(lines)]
    blocks += ["<details><summary>The scenario</summary>", _fenced(dump(scenario)), "</details>"]
    return "\n\n".join(blocks) + "\n"


def _where(finding: Finding) -> str:
    file = f" of {_code(finding.file)}" if finding.file else ""
    return f", line {finding.line}{file}" if finding.line else ""


def _attempts(series: Series) -> str:
    def cells(row: AttemptRow) -> list[str]:
        sizes = [words.memory(size) if size is not None else "" for size in (row.request, row.limit)]
        return [attempts.caption_with_round(row), *sizes, row.label, _prose(row.sentence, in_table=True)]

    rows = series.rows
    body = [cells(row) for row in rows[:MOST_ROWS]]
    if len(rows) > MOST_ROWS:
        body[-2:] = [["…", "", "", "", f"{len(rows) - MOST_ROWS + 1:,} more"], cells(rows[-1])]
    return _table(["Attempt", "Request", "Limit", "Outcome", "What Argo decided"], body)


def _table(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *body))


def _prose(text: str, in_table: bool = False) -> str:
    """A sentence as Markdown: its code spans stay code, and all other markup is escaped."""
    pieces = []
    for piece, is_code in words.spans(words.printable(" ".join(text.split()))):
        parts = ["", piece] if is_code else _AUTOLINKED.split(piece)
        pieces += [(part, index % 2 == 1) for index, part in enumerate(parts) if part]
    written = ""
    for part, is_code in pieces:
        if not is_code:
            written += _MARKUP.sub(r"\\\g<0>", part)
        else:  # two code spans that touch would be read as one longer delimiter
            written += " " * written.endswith("`") + _code(part.replace("|", r"\|") if in_table else part)
    return written


def _code(text: str) -> str:
    return words.printable(words.code(text, 600))


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}yaml\n{text.rstrip()}\n{fence}"


def _escape_url(link: str) -> str:
    return re.sub(r"[\s<>\\]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), link)
