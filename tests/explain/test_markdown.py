import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

import playground
from playground.explain import markdown
from playground.model.findings import Finding
from playground.model.location import Location
from tests.helpers.runs import growing, manifest, pod, scenario, steps

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def report(given, link=None, **changes):
    return markdown.report(given, replace(playground.simulate(given), **changes), link)


def test_it_holds_the_verdict_the_attempts_the_link_and_the_scenario():
    given = scenario(manifest(growing()), ["oom"])
    text = report(given, "http://localhost:5006/#1.abc")
    assert "**Succeeded on attempt 2 of 4, after 20 s. Peak 200Mi.**" in text
    assert "| 1 | 100Mi | 100Mi | OOM | Retry 1 of 3" in text
    assert '<a href="http://localhost:5006/#1.abc">' in PARSER.render(text)
    (fence,) = (token for token in PARSER.parse(text) if token.type == "fence")
    assert playground.load(fence.content) == given


@pytest.mark.parametrize(
    "hostile",
    ["<img src=x>", "[a](b) ![c](d)", "a | b | c", "`` *a* ` <b>", "x\n# a\n</details>", "`a``b`", "\\`<i>`"],
)
def test_users_text_adds_no_markup(hostile):
    def tags(text):
        step = {"name": "a", "template": "work", "withItems": [text]}
        given = scenario(manifest(steps([step]), growing(0, expression=text)), [1], title=text, notes=f"```\n{text}")
        html = PARSER.render(report(given, findings=(Finding("assumed", "note", Location(1), text),)))
        return [tag for tag in re.findall(r"</?\w+", html) if "code" not in tag]

    assert tags(hostile) == tags("harmless")


def test_mentions_and_issue_numbers_are_not_linked():
    assert report(scenario(manifest(pod()), title="For @team, see #12")).startswith("### For `@team,` see `#12`")


def test_a_long_series_keeps_its_end():
    text = report(scenario(manifest(pod(retryStrategy={"limit": 49})), {"then": 1}))
    numbers = re.findall(r"^\| (\d+|…) ", text, re.MULTILINE)
    assert numbers == [*map(str, range(1, 19)), "…", "50"]
    assert "31 more" in text


def test_long_lists_of_steps_and_findings_are_cut_short():
    given = scenario(manifest(steps([f"s{number}" for number in range(12)]), pod()), [1])
    text = report(given, findings=(Finding("assumed", "note", Location(1), "A guess."),) * 33)
    assert "2 more steps had failures." in text
    assert "- and 3 more" in text


def test_control_characters_are_written_as_escapes():
    given = scenario(manifest(pod()), [{"kind": "evicted", "message": "\x1b[31mred"}], title="a\x1b[2Jb")
    text = markdown.report(given, playground.simulate(given))
    assert "\x1b" not in text
    assert "\\x1b[31mred" in text
