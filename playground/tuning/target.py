"""The template that is tuned, as the run without failures shows it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from playground.argo import workflow as argo_workflow
from playground.argo.workflow import Workflow
from playground.chance import templates
from playground.chance.draws import JobModel, Site
from playground.chance.sampler import Sampler
from playground.explain import nodes
from playground.lang.go import duration
from playground.model.document import Place
from playground.model.errors import ScenarioError
from playground.model.phases import NodeType
from playground.model.records import Pod, Strategy
from playground.model.result import Node
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.support import words


class Target(NamedTuple):
    name: str
    submission: Submission
    workflow: Workflow
    place: Place
    site: Site  # its first call, of those that need memory if any do
    calls: Mapping[JobModel, int]  # how many of a run's calls each job has
    pod: Pod | None  # of that call; None if it never gets onto a node
    strategy: Strategy | None
    is_retried_from_above: bool  # a steps or DAG template around it has a strategy too

    @property
    def needs_memory(self) -> bool:
        return self.site.job.needs_memory

    @property
    def attempts(self) -> int | None:
        """The most that it makes now; None if there is no limit."""
        limit = duration.whole_number(str(self.strategy.data.get("limit"))) if self.strategy else 0
        return None if limit is None else max(limit, 0) + 1

    def setting(self, name: str) -> Place:
        """Where a field of the template is written, which may be in `templateDefaults`."""
        own, default = self.place.at(name), self.workflow.place("templateDefaults", name)
        return default if own.value is None and default.value is not None else own


def candidates(sampler: Sampler) -> dict[str, list[Node]]:
    """The first pod of each call that has something left to chance, by template. The most memory-hungry comes first."""
    found: dict[str, dict[str, Node]] = {}
    weights: Counter[str] = Counter()
    job_weights = {job: _weight(job) for job in sampler.jobs.models}
    for node in sampler.without_failures.nodes:
        site = sampler.jobs.site_of(node) if node.type == NodeType.POD and node.template else None
        if site and (site.job.needs_memory or site.job.job.failures):
            found.setdefault(node.qualified_template, {}).setdefault(node.site, node)
            weights[node.qualified_template] += job_weights[site.job]
    return {name: list(found[name].values()) for name, _ in weights.most_common()}


def find(sampler: Sampler, template: str | None) -> Target:
    """The template of that name, or else the first of the `candidates`. Raises ScenarioError if there is none."""
    result, found = sampler.without_failures, candidates(sampler)
    name = next((name for name, pods in found.items() if template is None or pods[0].has_template(template)), None)
    if name is None:
        raise ScenarioError(_why_none(sampler, template, list(found)))
    sites = [(site, node) for node in found[name] if (site := sampler.jobs.site_of(node))]
    site, node = next((pair for pair in sites if pair[0].job.needs_memory), sites[0])
    assert node.place
    above = list(nodes.ancestors(result, node))
    strategy = above.pop(0).strategy if node.attempt else None
    submission = prepare(sampler.scenario)
    return Target(
        name=name,
        submission=submission,
        workflow=argo_workflow.submit(submission),
        place=node.place,
        site=site,
        calls=Counter(site.job for site, _ in sites),
        pod=node.pod if node.pod_runs and node.pod_runs[0].scheduled_at is not None else None,
        strategy=strategy,
        is_retried_from_above=any(each.strategy for each in above),
    )


def _weight(job: JobModel) -> int:
    """Roughly the byte-seconds that a call needs."""
    rows = job.samples or [(None, None)]
    return sum((need or job.memory.median) * (seconds or job.duration.median) for need, seconds in rows) // len(rows)


def _why_none(sampler: Sampler, template: str | None, tunable: list[str]) -> str:
    result = sampler.without_failures
    pods = [node for node in result.nodes if node.type == NodeType.POD]
    if why := templates.why_no_pods(result):
        return why
    if template is not None and not any(node.has_template(template) for node in pods):
        known = words.listing([words.code(name) for name in dict.fromkeys(node.qualified_template for node in pods)])
        return f"No pod has the template {words.code(template)}. They have {known}."
    if not any(node.template for node in pods):
        return "An inline template cannot be tuned. Give it a name under `templates`."
    which = "any pod" if template is None else words.code(template)
    others = f" They do for {words.listing([words.code(name) for name in tunable])}." if tunable else ""
    return f"There is nothing to tune: the odds give no memory need and no failure for {which}.{others}"
