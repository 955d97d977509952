"""The expected values are those that sigs.k8s.io/yaml 1.6.0 gives."""

import json

import pytest

from playground.model.errors import ScenarioError
from playground.support.yaml import parsers as yaml_parsers
from playground.support.yaml import tree as yaml_text
from playground.support.yaml.tree import parse, parse_value


@pytest.fixture(autouse=True, params=[yaml_parsers.Parser, yaml_parsers.PureParser], ids=["default", "pure"])
def parser(request, monkeypatch):
    monkeypatch.setattr(yaml_parsers, "Parser", request.param)


def refusal(text):
    with pytest.raises(ScenarioError) as caught:
        parse(text)
    return caught.value


@pytest.mark.parametrize(
    ("written", "as_json"),
    [
        ("y", "true"),
        ("N", "false"),
        ("Off", "false"),
        ("yEs", '"yEs"'),
        ("~", "null"),
        ("1:30", '"1:30"'),
        ("2026-01-01", '"2026-01-01"'),
        ("2026-01-01T00:00:00Z", '"2026-01-01T00:00:00Z"'),
        ("1e3", "1000"),
        ("1.0", "1"),
        (".5", "0.5"),
        ("017", "15"),
        ("018", "18"),
        ("0o17", "15"),
        ("0x1F", "31"),
        ("-0b11", "-3"),
        ("1_000", "1000"),
        ("18446744073709551615", "18446744073709551615"),
        ("123456789012345678901", "123456789012345680000"),
        ("1e21", "1e+21"),
        ("1e400", '"1e400"'),
        ("=", '"="'),
        ("'3'", '"3"'),
        ("!!str 3", '"3"'),
        ('!!int "3"', "3"),
        ("!!binary aGk=", '"hi"'),
        ("!!python/name:os.system x", '"x"'),
        ("\tb\tc\t# tabs", '"b\\tc"'),
        ("{\n\t'b': 1\n  }", '{"b": 1}'),
    ],
)
def test_a_value_means_what_it_does_to_kubernetes(written, as_json):
    assert json.dumps(parse_value(f"a: {written}")["a"]) == as_json


def test_keys_become_text():
    assert list(parse_value("{y: a, 010: b, 1.50: c, 1e7: d, 'n': e}")) == ["true", "8", "1.5", "1e+07", "n"]


def test_a_merge_replaces_the_keys_above_it_and_yields_to_those_below():
    stream = parse("a: 1\n<<: [{a: 2, b: 2, c: 2}, {c: 3, d: 3}]\nb: 4")
    assert stream.documents[0].plain() == {"a": 2, "b": 4, "c": 2, "d": 3}
    assert stream.duplicates == []


def test_a_value_is_the_first_document():
    assert parse_value("a: 1\n---\n[") == {"a": 1}
    assert parse_value("# nothing") is None


def test_a_field_runs_from_its_key_to_its_last_line():
    root = parse("a:\n  b: |\n    x\n    y\n  c: [1,\n    2\n  ]\n\n# note\nd: &d\n- 1\ne: *d\n").documents[0]
    fields = [root.at("a"), root.at("a", "b"), root.at("a", "c"), root.at("d"), root.at("e"), root.at("e").items[0]]
    assert [(field.line, field.last) for field in fields] == [(1, 7), (2, 4), (5, 7), (10, 11), (12, 12), (11, 11)]


def test_lines_are_those_of_an_editor_after_a_unicode_line_separator():
    assert parse('a: "x\u2028  y"\nb: 1').documents[0].at("b").span == (2, 2, 1, 2, 4, 5)


def test_a_field_has_the_columns_of_its_key_and_value():
    root = parse("a:\n  é: 'x'  # note\n  c: [1,\n    22]\n  d: |\n    text\ne: &e 5\nf: *e\n").documents[0]
    assert root.at("a").span == (1, 6, 1, 2, 3, 9)
    assert root.at("a", "é").span == (2, 2, 3, 2, 6, 9)
    assert root.at("a", "c").span == (3, 4, 3, 3, 6, 8)
    assert root.at("a", "c").items[1].span == (4, 4, 5, 4, 5, 7)
    assert root.at("a", "d").span == (5, 6, 3, 5, 6, 9)
    assert root.at("f").span == (8, 8, 1, 8, 4, 6)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a:\n\tb: 1", 2, "tab"),
        ("a:\n  b: 1\n\tc: 2", 3, "tab"),
        ("a: 1\nb: {{item}}", 2, '"{{item}}"'),
        ("a: 1\nb: {{retries}}Mi", 2, '"{{retries}}Mi"'),
        ("a: 1\nb: [{{item}}]", 2, "unquoted tag"),
        ("a: 1\n{{- if .Values.on }}\nb: 2\n{{- end }}", 2, "helm template"),
        ("a: 1\n{% if on %}\nb: 2", 2, "Jinja"),
        ("a: 1\n%{ if on }\nb: 2", 2, "Terraform"),
        ('a: 1\nb: "x', 2, "never closed"),
        ('a: "x\nb: "y"', 1, "not closed"),
        ("a: 1\nb: 'x' == 'y'", 2, "closing quote"),
        ("a: 1\nb: c ? d : e", 2, "colon"),
        ("a: 1\nb: [c ? d]", 2, "needs quotes"),
        ("a: [1, 2\nb: 3", 1, "not closed"),
        ('{\n"a": 1,\n"b": "x"\n"c": 3\n}', 4, "comma"),
        ("a:\n    b: 1\n  c: 2", 3, "indentation"),
        ("a: 1\nb\nc: 2", 2, "colon"),
        ("a:\n  b:1\n  c: 2", 2, "space after the colon"),
        ('a: 1\nb: "\\d+"', 2, "backslash"),
        ('a: "\\ud83d"', 1, "backslash"),
        ('a: "\\UFFFFFFFF"', 1, "backslash"),
        ("a:\u00a01\nb: 2", 1, "no-break space"),
        ('// ours\n{\n"a": 1}', 1, "comments"),
        ("a: 1\nb: @x", 2, "quotes"),
        ("a: 1\nb: *x", 2, "anchor"),
        ("a: &x [*x]", 1, "anchor"),
        ("a: 1\nb: \x1b[0m", 2, "U+001B"),
        ("a: .inf", 1, "cannot store"),
        ("a: !!int x", 1, "!!int"),
        ("<<: 1", 1, "merges a mapping"),
        ("~: 1", 1, "key must be text"),
    ],
)
def test_an_error_has_its_line_and_cause(text, line, words):
    error = refusal(text)
    assert error.line == line
    assert words in error.message


def test_an_alias_bomb_is_refused():
    levels = [f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]" for level in range(1, 12)]
    assert "aliases written out" in refusal("\n".join(["a0: &a0 [x]", *levels])).message


def test_a_long_text_aliased_often_is_refused():
    assert "aliases written out" in refusal(f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 1000}]").message


def test_nesting_is_limited():
    assert parse_value("[" * 100 + "]" * 100) == json.loads("[" * 100 + "]" * 100)
    assert "100 levels" in refusal("[" * 101 + "]" * 101).message
    assert "100 levels" in refusal("[" * 10_000).message
    assert "100 levels" in refusal("\n".join(["- &a0 []", *(f"- &a{n + 1} [*a{n}]" for n in range(200))])).message


def test_size_is_limited(monkeypatch):
    assert "8,000,000 characters" in refusal("#" * 8_000_001).message
    assert "300,000 lines" in refusal("\r" * 300_001).message
    assert "2,000 documents" in refusal("---\n" * 2001).message
    monkeypatch.setattr(yaml_text, "MAX_VALUES", 10)
    assert "limit of 10 values" in refusal("- 1\n" * 11).message


def test_values_are_counted_alike_ahead_of_building_and_during_it(monkeypatch):
    """Keys with no value have too few marks to be counted ahead."""
    monkeypatch.setattr(yaml_text, "MAX_VALUES", 10)
    assert len(yaml_text.parse("-\n" * 9 + "# ,,,").documents[0].items) == 9
    for text in ("? a\n" * 6, "? a\n" * 6 + "# " + "," * 11):
        with pytest.raises(ScenarioError, match="limit of 10 values") as raised:
            yaml_text.parse(text)
        assert raised.value.line == 6
