"""The release table: a row per Argo release and a named field per difference.

No version number is compared anywhere else. The defaults are the behaviour of 4.1, and each older row
lists what differs from the next newer one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

from playground.model.dialects import EXPR_3_5, EXPR_3_6, EXPR_3_7, EXPR_4_1, Dialect
from playground.model.errors import ScenarioError
from playground.model.location import Location

LAST_RETRY = ("lastRetry.exitCode", "lastRetry.status", "lastRetry.duration", "lastRetry.message")
_EARLY_LATE_VARIABLES = ("retries", "workflow.status", "workflow.failures")


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    """One Argo release, as the ways in which its behaviour differs from the others'."""

    name: str = "4.1"
    version: str = "v4.1.2"  # the tag that the recordings were made with
    released: bool = True
    series: str = "4.1"  # names the manifest schema and the documentation pages
    expr: Dialect = EXPR_4_1

    # Tags
    late_variables: tuple[str, ...] = (*_EARLY_LATE_VARIABLES, "item", *LAST_RETRY)
    finds_late_variables_in_syntax_tree: bool = True  # else among the tokens
    writes_expression_values_as_json: bool = True  # else as Go's %v
    strict_expression_tags: bool = True  # a syntax error is an error, and a strict pass says "x is missing"
    waits_for_missing_references: bool = True  # else a missing steps. or tasks. value stays as text

    # Retries
    binds_last_retry_in_body: bool = True
    binds_retry_history: bool = False  # lastRetry.exitCodes, .memreqnum and .memrequnit
    honours_backoff_cap: bool = True
    saturates_backoff: bool = True  # else a wait past 64-bit nanoseconds wraps around
    has_longer_transient_list: bool = True
    pod_name_follows_default_strategy: bool = True
    waits_for_descendants: bool = True  # `childrenFulfilled`: a finished node with unfinished leaves is walked again

    # Pods
    names_container_in_message: bool = True
    init_failure_is_error: bool = True
    failed_pod_needs_wait_success: bool = True  # else it succeeds if only a sidecar was killed, with or without `wait`
    resource_logs_need_wait: bool = True  # a `resource` template gets a `wait` container under `archiveLogs`
    pod_template_carries_inputs: bool = False  # whether ARGO_TEMPLATE holds the input parameters
    timeout_accepts_bare_seconds: bool = True
    inherits_boundary_node_selector: bool = True
    pod_spec_has_resources: bool = True  # the pod-level field, which a patch may then set
    fails_unstarted_containers: bool = True  # a set's waiting containers fail with the pod
    merges_pod_metadata_into_templates: bool = True
    defaults_keep_to_their_type: bool = True
    docs_version: str = "latest"  # in the address that a failed entrypoint look-up names
    labels_run_with_its_template: bool = True

    # Task results, daemons, locks and shutdown
    nodes_await_task_results: bool = True  # `TaskResultSynced`: a node is not finished before its `wait` has reported
    syncs_ended_nodes_in_next_pass: bool = False  # whether or not `wait` has reported by then
    daemons_can_fail: bool = True  # and are retried; else a daemon's failure counts as a success
    deletes_timed_out_pod: bool = True
    hides_semaphore_error: bool = True  # and refuses a limit of 0
    has_lock_lists: bool = True  # `mutexes` and `semaphores`, which may be empty
    rewrites_lock_message: bool = True  # else only a new node gets the waiting message
    finds_retry_node_by_child: bool = True  # for `nodeAntiAffinity`; else by the name of the boundary's template
    shutdown_fails_lock_waiters: bool = True
    shutdown_fails_idle_retries: bool = True
    shutdown_spares_exit_dag: bool = True

    # Steps and DAGs
    step_fault_prefix: str = "failed to resolve references: "
    resolves_steps_concurrently: bool = True
    loops_have_status: bool = True
    skipped_nodes_have_outputs: bool = True
    item_expressions_see_globals: bool = True
    decodes_string_items: bool = True
    resolves_when_first: bool = True  # so a false `when` leaves the rest of the step as written
    dag_outputs_keep_retried_items: bool = True
    verdict_closes_task_groups: bool = True
    nil_output_expression_fails: bool = True
    runs_children_of_inline_templates: bool = True
    target_exit_handlers_run_in_dag: bool = False
    literal_argument_beats_config_map: bool = True
    supplied_output_takes_input_default: bool = True

    # `argo retry`
    manual_retry_follows_paths: bool = True  # else each node is judged by its own phase
    manual_retry_resets_succeeded_retry_nodes: bool = False  # those on the way from a failed node up to the root
    manual_retry_resets_enclosing_task_groups: bool = True
    manual_retry_with_parameters_clears_groups: bool = True  # the succeeded nodes of a reset group run again too

    # Validation
    placeholder_prefix: str = "__argo__internal__placeholder-"
    placeholder_mark: str = "__argo__internal__placeholder-"  # a `templateRef` that contains it need not resolve
    validates_references_with_placeholders: bool = True
    refuses_outer_input_in_referenced_inline: bool = True
    resolves_tagged_template_ref: bool = True
    refuses_input_in_step_name: bool = False
    reserves_container_names: bool = True
    validation_reads_default_metadata: bool = True
    exit_handler_may_name_any_global_artifact: bool = True
    metric_names_allow_colon: bool = False
    full_stop_after_timeout_message: bool = False
    older_validation_wording: bool = False  # a full stop after the templateRef message, and ". Choose one."


_4_1 = Release()
_4_0 = replace(
    _4_1,
    name="4.0",
    version="v4.0.10",
    series="4.0",
    deletes_timed_out_pod=False,
    shutdown_fails_idle_retries=False,
    expr=EXPR_3_7,
    timeout_accepts_bare_seconds=False,
    refuses_outer_input_in_referenced_inline=False,
    older_validation_wording=True,
    placeholder_mark="placeholder",
    reserves_container_names=False,
    labels_run_with_its_template=False,
)
_3_7 = replace(
    _4_0,
    name="3.7",
    version="v3.7.18",
    series="3.7",
    syncs_ended_nodes_in_next_pass=True,
    shutdown_fails_lock_waiters=False,
    step_fault_prefix="Failed to resolve references: ",
    refuses_input_in_step_name=True,
    full_stop_after_timeout_message=True,
)
_3_6 = replace(
    _3_7,
    name="3.6",
    version="v3.6.19",
    series="3.6",
    nodes_await_task_results=False,
    daemons_can_fail=False,
    hides_semaphore_error=False,
    shutdown_spares_exit_dag=False,
    manual_retry_resets_succeeded_retry_nodes=True,
    manual_retry_resets_enclosing_task_groups=False,
    manual_retry_with_parameters_clears_groups=False,
    expr=EXPR_3_6,
    finds_late_variables_in_syntax_tree=False,
    strict_expression_tags=False,
    waits_for_missing_references=False,
    binds_last_retry_in_body=False,
    honours_backoff_cap=False,
    has_longer_transient_list=False,
    waits_for_descendants=False,
    names_container_in_message=False,
    resource_logs_need_wait=False,
    loops_have_status=False,
    skipped_nodes_have_outputs=False,
    decodes_string_items=False,
    resolves_when_first=False,
    verdict_closes_task_groups=False,
    nil_output_expression_fails=False,
    runs_children_of_inline_templates=False,
    target_exit_handlers_run_in_dag=True,
    literal_argument_beats_config_map=False,
    placeholder_prefix="placeholder-",
    merges_pod_metadata_into_templates=False,
    validation_reads_default_metadata=False,
    refuses_input_in_step_name=False,
)
_3_5 = replace(
    _3_6,
    name="3.5",
    version="v3.5.15",
    series="3.5",
    has_lock_lists=False,
    rewrites_lock_message=False,
    finds_retry_node_by_child=False,
    manual_retry_follows_paths=False,
    expr=EXPR_3_5,
    late_variables=_EARLY_LATE_VARIABLES,
    writes_expression_values_as_json=False,
    saturates_backoff=False,
    pod_name_follows_default_strategy=False,
    init_failure_is_error=False,
    failed_pod_needs_wait_success=False,
    pod_template_carries_inputs=True,
    step_fault_prefix="",
    resolves_steps_concurrently=False,
    item_expressions_see_globals=False,
    dag_outputs_keep_retried_items=False,
    supplied_output_takes_input_default=False,
    validates_references_with_placeholders=False,
    resolves_tagged_template_ref=False,
    inherits_boundary_node_selector=False,
    pod_spec_has_resources=False,
    fails_unstarted_containers=False,
    docs_version="release-3.5",
    exit_handler_may_name_any_global_artifact=False,
    defaults_keep_to_their_type=False,
    metric_names_allow_colon=True,
)
_PROPOSAL = replace(
    _4_1,
    name="proposal",
    released=False,
    binds_retry_history=True,
    late_variables=(*_4_1.late_variables, "lastRetry.exitCodes", "lastRetry.memreqnum", "lastRetry.memrequnit"),
)

RELEASES: Mapping[str, Release] = MappingProxyType(
    {release.name: release for release in (_3_5, _3_6, _3_7, _4_0, _4_1, _PROPOSAL)}
)
"""Oldest first."""

DEFAULT_RELEASE = "4.1"
"""What a scenario with no `argo` means, for ever."""


def find_release(name: str, line: int | Location | None = None) -> Release:
    """The release called `name`. Raises ScenarioError, at `line`, if there is none."""
    if name not in RELEASES:
        raise ScenarioError(f"There is no Argo release {name!r} here. Choose one of {', '.join(RELEASES)}.", line)
    return RELEASES[name]
