from concurrent.futures import ThreadPoolExecutor

import pytest

from playground.lang import expr
from playground.lang.expr.syntax import nodes
from playground.model.errors import NotSimulated
from playground.model.releases import RELEASES

LATEST = RELEASES["4.1"]


def run(source, variables=None, now=0):
    return expr.run(source, variables or {}, LATEST, now)


def test_dotted_keys_nest_and_a_key_that_is_also_a_parent_is_dropped():
    assert run("inputs", {"inputs.parameters": "[]", "inputs.parameters.a": "1", "inputsx": "2"}) == {
        "parameters": {"a": "1"}
    }


def test_one_source_is_checked_against_each_scope():
    assert run("item + 1", {"item": 1.5}) == 2.5
    for variables, message in (({"item": "a"}, "mismatched types string and int"), ({}, "unknown name item")):
        with pytest.raises(expr.ExprError, match=message):
            run("item + 1", variables)


def test_an_absent_output_is_nil():
    assert run("steps.a.outputs.result ?? 'none'", {"steps.a.outputs.result": None}) == "none"


def test_sprig_cannot_change_the_callers_data():
    variables = {"item": {"a": 1}}
    assert run("sprig.set(item, 'b', 2)", variables) == {"a": 1, "b": 2}
    assert variables == {"item": {"a": 1}}


@pytest.mark.parametrize(
    ("source", "stage", "at"), [("1 + *", "syntax", 4), ("1 + x", "compile", 4), ("[1][2]", "run", 3)]
)
def test_an_error_names_its_stage_and_place(source, stage, at):
    with pytest.raises(expr.ExprError) as raised:
        run(source)
    assert (raised.value.stage, raised.value.at) == (stage, at)


def test_nodes_keep_their_spans_and_are_walked_children_first():
    source = "2 * (a.b + 1)"
    spans = [node.span for node in nodes.walk(expr.parse(source, LATEST))]
    assert [source[span.start : span.end] for span in spans] == ["2", "a", "b", "a.b", "1", "(a.b + 1)", source]


def test_now_reads_the_virtual_clock():
    assert run("now().Format('2006-01-02 15:04:05')", now=90) == "2026-01-01 00:01:30"
    assert run("sprig.ago(date('2026-01-01'))", now=90) == "1m30s"


@pytest.mark.parametrize(
    "source",
    [
        "sprig.randInt(1, 5)",
        "sprig.uuidv4()",
        "sprig.getHostByName('a')",
        "timezone('Europe/Paris')",
        "jsonpath('[1]', '$[(1+1)]')",
        "sortBy(1..20, # % 2)",
        "string(asInt)",
        "sprig.set(sprig, 'trim', 1)",
    ],
)
def test_what_we_do_not_know_is_not_simulated(source):
    with pytest.raises(NotSimulated, match="simulated"):
        run(source)


@pytest.mark.parametrize("source", ["now().nanoseconds", "sprig.trim.run", "sprig.now().__class__", "asInt.__call__"])
def test_no_python_attribute_is_reachable(source):
    with pytest.raises((expr.ExprError, NotSimulated)):
        run(source)


def test_the_names_that_argo_adds():
    names = ["asInt", "sprig", "sprig.trim", "sprig.uuidv4", "sprig.env", "len", "string"]
    assert [name for name in names if expr.is_function(name, LATEST)] == names[:4]
    assert expr.is_function("string", RELEASES["3.6"])


def test_work_is_counted_across_expressions():
    before = expr.steps_taken()
    run("map(1..5000, # + 1)")
    assert expr.steps_taken() - before > 5000


def test_another_threads_work_is_not_counted():
    before = expr.steps_taken()
    with ThreadPoolExecutor() as pool:
        assert pool.submit(run, "sum(map(1..100, #))").result() == 5050
    assert expr.steps_taken() == before


def test_a_filter_in_a_jsonpath():
    staff = '{"staff": [{"name": "a", "age": 30}, {"name": "b", "age": 40}, {"age": "?"}]}'
    assert run("""jsonpath(text, '$.staff[?(@.name=="b")].age')""", {"text": staff}) == [40]
    assert run("jsonpath(text, '$.staff[?(@.age < 35)].name')", {"text": staff}) == ["a"]
