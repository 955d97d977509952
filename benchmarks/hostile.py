"""The worst inputs that we know, as text."""

import base64
import zlib
from collections.abc import Callable

_POD = "{name: pod, retryStrategy: {limit: 9}, container: {image: a, command: [a], args: ['%s']}}"
_LOOP = "{name: %s, steps: [[{name: s, template: %s, withSequence: {count: '%d'}}]]}"
_TAKES_X = "inputs: {parameters: [{name: x}]}"
_GIVES_X = "arguments: {parameters: [{name: x, value: '%s'}]}"


def workflow(*templates: str) -> str:
    lines = "".join(f"  - {template}\n" for template in templates)
    return f"kind: Workflow\nmetadata: {{name: w}}\nspec:\n  entrypoint: t0\n  templates:\n{lines}"


def loop(items: int, argument: str = "") -> str:
    return workflow(_LOOP % ("t0", "pod", items), _POD % argument)


def nested_loops() -> str:
    return workflow(*(_LOOP % (f"t{n}", f"t{n + 1}" if n < 9 else "pod", 10) for n in range(10)), _POD % "")


def costly_expressions() -> str:
    return loop(1000, "{{=sum(map(1..300, sum(map(1..300, # + len(node.name)))))}}")


def alias_bomb() -> str:
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def many_templates() -> str:
    return workflow(*(f"{{name: t{n}, container: {{image: {'a' * 50}, command: [a]}}}}" for n in range(38_000)))


def doubling_string() -> str:
    call = "{name: t%d, %s, steps: [[{name: s, template: t%d, %s}]]}"
    twice = _GIVES_X % ("{{inputs.parameters.x}}" * 2)
    return workflow(
        f"{{name: t0, steps: [[{{name: s, template: t1, {_GIVES_X % 'ab'}}}]]}}",
        *(call % (n, _TAKES_X, n + 1, twice) for n in range(1, 40)),
        f"{{name: t40, {_TAKES_X}, container: {{image: a, command: [a]}}}}",
    )


def link_bomb() -> str:
    """Two gigabytes of spaces. After a full flush each block packs to the same bytes, so one is packed and repeated."""
    packer, block = zlib.compressobj(9), b" " * 2**24
    first, again = (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return "http://localhost:5006/#1." + base64.urlsafe_b64encode(first + again * 127).decode().rstrip("=")


KNOWN_BEFOREHAND: dict[str, Callable[[], str]] = {
    "9 MB of text": lambda: "a" * 9_000_000,
    "580,000 values, a line each": lambda: "".join(f"k{n}: {n}\n" for n in range(290_000)),
    "3,900,000 values, 90 deep": lambda: "[" * 90 + "a," * 3_900_000 + "]" * 90,
    "an alias bomb": alias_bomb,
    "10,000 open brackets": lambda: "[" * 10_000,
    "  in an expression": lambda: loop(1, "{{=" + "(" * 10_000 + "}}"),
    "withSequence of a billion": lambda: loop(10**9),
    "sprig.repeat of a billion": lambda: loop(1, '{{=sprig.repeat(1000000000, "a")}}'),
    "sprig.until of a billion": lambda: loop(1, "{{=sprig.until(1000000000)}}"),
    "(a+)+$": lambda: loop(1, '{{=(sprig.repeat(10000, "a") + "!") matches "(a+)+$"}}'),
    "a link of 2 GB": link_bomb,
}

FOUND_ON_THE_WAY: dict[str, Callable[[], str]] = {
    "loops nested ten deep": nested_loops,
    "a string that doubles": doubling_string,
    "costly expressions": costly_expressions,
    "20,000 pods with 500 kB each": lambda: loop(20_000, "{{node.name}} {{retries}}" + "x" * 500_000),
    "38,000 templates": many_templates,
}
