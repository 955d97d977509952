"""How the expr language differs among Argo's releases: the `expr` column of the release table."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, eq=False, repr=False)
class Dialect:
    """One release's version of expr and sprig. The defaults are 4.1's; each older row lists its differences."""

    # Syntax
    has_byte_strings: bool = True  # b"..."
    has_else_if: bool = True
    has_newer_escapes: bool = True  # \u{1F600}, and a doubled backtick in a raw string
    lexes_on_demand: bool = True  # else a bad character anywhere is reported before any other syntax error
    points_past_wide_characters: bool = True  # else an error has no caret line once a non-ASCII character precedes it

    # The checker and the optimiser
    compares_items_of_branches: bool = True  # the type of `c ? [1] : ["a"]` is not that of its first branch
    shortens_sums_and_counts: bool = True  # a sum over a range is a formula, and a compared count stops early

    # Running
    names_uncallable_values: bool = True  # else the message is that of Go's reflect
    passes_nil_to_variadics: bool = True
    matches_bytes: bool = True
    explains_misuse: bool = True  # a wrong number of arguments, a sort order that is no string, an empty reduce
    extremes_skip_empty_lists: bool = True  # max([1, []])

    # Argo's additions and sprig
    has_own_conversions: bool = False  # asInt, asFloat and string come from argoproj/pkg, not from expr
    cast_drops_fractions: bool = True  # sprig.int("12.7") is 12, not 0
    cast_reads_durations: bool = True  # as nanoseconds, not as 0
    has_sha512sum: bool = True
    merge_puts_maps_over_values: bool = True  # in mergeOverwrite


EXPR_4_1 = Dialect()
"""expr 1.17.8, sprig 3.3.0, cast 1.10.0."""

EXPR_3_7 = replace(
    EXPR_4_1,
    has_byte_strings=False,
    shortens_sums_and_counts=False,
    explains_misuse=False,
    extremes_skip_empty_lists=False,
)
"""expr 1.17.7, sprig 3.3.0, cast 1.9.2."""

EXPR_3_6 = replace(EXPR_3_7, has_own_conversions=True, cast_drops_fractions=False, cast_reads_durations=False)
"""expr 1.17.7, sprig 3.3.0, cast 1.7.1."""

EXPR_3_5 = replace(
    EXPR_3_6,
    has_else_if=False,
    has_newer_escapes=False,
    lexes_on_demand=False,
    points_past_wide_characters=False,
    compares_items_of_branches=False,
    names_uncallable_values=False,
    passes_nil_to_variadics=False,
    matches_bytes=False,
    has_sha512sum=False,
    merge_puts_maps_over_values=False,
)
"""expr 1.17.5, sprig 3.2.3, cast 1.6.0."""
