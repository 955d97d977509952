"""The list of lint rules. Findings with the same severity and line are reported in this order."""

from importlib import import_module

from playground.lint.rule import Rule

_MODULES = (
    "assumed",
    "duplicate_key",
    "value_misread",
    "unrendered_template",
    "invalid_spec",
    "patch_broken",
    "pod_refused",
    "strategy_broken",
    "run_error",
    "expression_broken",
    "not_in_this_release",
    "unknown_field",
    "tag_left_as_text",
    "no_exit_code",
    "string_vs_number",
    "message_never_matches",
    "limit_not_raised",
    "memory_falls",
    "memory_grows_without_oom",
    "outgrows_nodes",
    "no_limit",
    "policy_skips_failure",
    "max_duration_cuts_retries",
    "deadline_cuts_retries",
    "retries_multiply",
    "setting_has_no_effect",
    "not_simulated",
    "search_stopped",
    "never_ends",
    "waits_for_a_person",
    "continue_on_hides_failure",
    "hook_taken_for_attempt",
    "fail_fast_cuts_retries",
    "names_nothing",
)

RULES: tuple[Rule, ...] = tuple(import_module(f"playground.lint.rules.{name}").RULE for name in _MODULES)
