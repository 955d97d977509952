"""The syntax tree. Nodes compare by identity, and one node can have two parents, as `b` has in `a < b < c`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple


class Span(NamedTuple):
    """Offsets into the source."""

    start: int
    end: int
    at: int  # where expr's errors about this node point: an operator, a property, a function's name


@dataclass(eq=False, repr=False)
class Node:
    """A syntax node. Trees are cached and shared, so nodes must not be changed after construction."""

    span: Span = field(kw_only=True)

    @property
    def parts(self) -> dict[str, Any]:
        """The fields other than the span."""
        names: tuple[str, ...] = self.__match_args__
        return {name: getattr(self, name) for name in names}

    def __post_init__(self) -> None:
        parts = [part for value in self.parts.values() for part in (value if isinstance(value, tuple) else (value,))]
        self.children: tuple[Node, ...] = tuple(part for part in parts if isinstance(part, Node))
        self.size: int = 1 + sum(child.size for child in self.children)
        self.depth: int = 1 + max((child.depth for child in self.children), default=0)


@dataclass(eq=False, repr=False)
class Literal(Node):
    value: Any  # None, bool, int, float, str or bytes; from the optimiser also a list, frozenset or range


@dataclass(eq=False, repr=False)
class Name(Node):
    name: str


@dataclass(eq=False, repr=False)
class Pointer(Node):
    """A loop variable: `#`, `#index` or `#acc`."""

    name: str  # "" for `#`, else "index" or "acc"


@dataclass(eq=False, repr=False)
class Unary(Node):
    operator: str
    operand: Node


@dataclass(eq=False, repr=False)
class Binary(Node):
    operator: str
    left: Node
    right: Node


@dataclass(eq=False, repr=False)
class Member(Node):
    """A member access: `base.key` or `base[key]`."""

    base: Node
    key: Node
    optional: bool = False


@dataclass(eq=False, repr=False)
class Chain(Node):
    """An optional chain: the part of an expression that is skipped when a `?.` inside it meets nil."""

    body: Node


@dataclass(eq=False, repr=False)
class Slice(Node):
    base: Node
    low: Node | None
    high: Node | None


@dataclass(eq=False, repr=False)
class Call(Node):
    """A call of something from the environment, or of a method."""

    callee: Node
    arguments: tuple[Node, ...]


@dataclass(eq=False, repr=False)
class Builtin(Node):
    name: str
    arguments: tuple[Node, ...]


@dataclass(eq=False, repr=False)
class Loop(Node):
    """A call of a builtin that takes a predicate. The optimiser sets the last three fields."""

    name: str
    items: Node
    predicate: Node | None = None
    extra: Node | None = None  # the order of `sortBy`, or the first value of `reduce`
    then: Node | None = None  # a `map` predicate fused into `filter` or `find`
    must_find: bool = False  # from `filter(...)[0]`, which fails if nothing matches
    enough: int | None = None  # the count at which `count` may stop early


@dataclass(eq=False, repr=False)
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


@dataclass(eq=False, repr=False)
class Let(Node):
    name: str
    value: Node
    body: Node


@dataclass(eq=False, repr=False)
class Sequence(Node):
    """`a; b`. A predicate's body is also wrapped in one, to give it its own error position."""

    items: tuple[Node, ...]


@dataclass(eq=False, repr=False)
class Array(Node):
    items: tuple[Node, ...]


@dataclass(eq=False, repr=False)
class Map(Node):
    items: tuple[Node, ...]  # keys and values in turn


def walk(node: Node) -> Iterator[Node]:
    """Every node of a tree, children before their parent, as expr's `ast.Walk` visits them."""
    pending, found = [node], []
    while pending:
        found.append(pending.pop())
        pending.extend(found[-1].children)
    return reversed(found)


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy of the node with `change` applied to each child."""
    changes: dict[str, Any] = {}
    for name, value in node.parts.items():
        if isinstance(value, tuple):
            changes[name] = tuple(map(change, value))
        elif isinstance(value, Node):
            changes[name] = change(value)
    return replace(node, **changes)
