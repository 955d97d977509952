"""The list of lint rules. Findings with the same severity and line are reported in this order."""

from importlib import import_module

from playground.lint.rule import Rule

_MODULES = (
    "assumed",
    "duplicate_key",
    "value_misread",
    "unrendered_template",
    "invalid_spec",
    "default_cannot_be_used",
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
    "outgrows_quota",
    "quota_wait_forgets_oom",
    "disk_not_raised",
    "outgrows_hosts",
    "pending_never_times_out",
    "lock_deadlock",
    "lock_held_through_backoff",
    "no_limit",
    "policy_skips_failure",
    "cause_partly_covered",
    "max_duration_cuts_retries",
    "deadline_cuts_retries",
    "retries_multiply",
    "parent_repeats_successes",
    "create_is_retried",
    "setting_has_no_effect",
    "not_simulated",
    "search_stopped",
    "never_ends",
    "waits_for_a_person",
    "continue_on_hides_failure",
    "continue_on_misses_error",
    "cleanup_hides_failure",
    "hook_taken_for_attempt",
    "fail_fast_cuts_retries",
    "siblings_outlive_fail_fast",
    "names_nothing",
)

RULES: tuple[Rule, ...] = tuple(import_module(f"playground.lint.rules.{name}").RULE for name in _MODULES)

HANG_CODES = ("never-ends", "lock-deadlock", "outgrows-hosts", "outgrows-quota")
"""A run that never ends gets an error with one of these."""
