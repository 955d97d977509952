import math

import pytest

from playground.lang.go import json as go_json
from playground.lang.go.values import AnyMap, NilSlice
from playground.model.errors import ArgoError, OverBudget


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"b": "<é>&\u2028", "a": None}, r'{"a":null,"b":"\u003cé\u003e\u0026\u2028"}'),
        ([1.0, 0.5, 1e20, 1e21, 1e-6, 1e-7], "[1,0.5,100000000000000000000,1e+21,0.000001,1e-7]"),
        ({"image": "alpine:3.0", "args": []}, '{"args":[],"image":"alpine:3.0"}'),
        ([NilSlice()], "[null]"),
        ("\udcff", r'"\ufffd"'),
    ],
)
def test_marshal(value, text):
    assert go_json.marshal(value) == text


def test_a_struct_keeps_the_order_of_its_fields():
    assert go_json.marshal({"b": 1, "a": 2}, sort_keys=False) == '{"b":1,"a":2}'


def test_indent():
    assert go_json.marshal({"a": [1], "b": {}}, indent=" ") == '{\n "a": [\n  1\n ],\n "b": {}\n}'


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([math.inf], "json: unsupported value: +Inf"),
        ([AnyMap()], "json: unsupported type: map[interface {}]interface {}"),
    ],
)
def test_what_json_cannot_hold(value, message):
    with pytest.raises(ArgoError) as raised:
        go_json.marshal(value)
    assert raised.value.message == message


def test_every_number_is_read_as_a_float():
    assert repr(go_json.unmarshal('{"a": [1, "\\ud800"]}')) == repr({"a": [1.0, "\ufffd"]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "unexpected end of JSON input"),
        ("[1,", "unexpected end of JSON input"),
        ("x", "invalid character 'x' looking for beginning of value"),
        ("[1,NaN,]", "invalid character 'N' looking for beginning of value"),
        ("tru", "invalid character ' ' in literal true (expecting 'e')"),
        ('{"a,[":[1],}', "invalid character '}' looking for beginning of object key string"),
        ('{"a" 1}', "invalid character '1' after object key"),
        ('[{"a":1,"b":2]', "invalid character ']' after object key:value pair"),
        ("[1,2 3]", "invalid character '3' after array element"),
        ("[1,2] 3", "invalid character '3' after top-level value"),
        ("[0,1.x]", "invalid character 'x' after decimal point in numeric literal"),
        ('["a,\n"]', r"invalid character '\n' in string literal"),
        (r'"\q"', "invalid character 'q' in string escape code"),
    ],
)
@pytest.mark.parametrize("read", [go_json.unmarshal, go_json.check])
def test_faults_are_described_in_go_words(read, text, message):
    with pytest.raises(ArgoError) as raised:
        read(text)
    assert raised.value.message == message


def test_only_brackets_outside_strings_count_towards_the_depth():
    assert not go_json.is_too_deep("[" * 400 + "]" * 400)
    assert not go_json.is_too_deep('["\\"' + "[" * 500 + '",' + "[]," * 500 + "1]")
    assert go_json.is_too_deep('{"a":' * 401)


def test_deep_nesting_is_over_our_budget():
    with pytest.raises(OverBudget):
        go_json.unmarshal("[" * 100_000)
