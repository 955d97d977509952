"""Builders for the files of small repositories."""

import playground
from playground.scenario.file.writing import dump_data
from playground.scenario.repository import Repository


def document(kind, name, **spec):
    data = {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}
    return dump_data(data)


def pod(name="main", **fields):
    return {"name": name, "container": {"image": "alpine", "command": ["echo"]}, **fields}


def call(name, library, template="main", **fields):
    return {"name": name, "templateRef": {"name": library, "template": template}, **fields}


def steps(*calls, name="main", **fields):
    return {"name": name, "steps": [[one] for one in calls], **fields}


def library(name, *templates, **spec):
    return document("WorkflowTemplate", name, templates=list(templates or [pod()]), **spec)


def workflow(*templates, name="flow", kind="Workflow", **spec):
    return document(kind, name, entrypoint=templates[0]["name"], templates=list(templates), **spec)


def scenario_of(files, path, template=None, settings=None):
    """The scenario of the first target in a file, or of one of its templates."""
    repository = Repository(files)
    target = next(one for one in repository.targets if one.path == path)
    return repository.scenario(target._replace(template=template or target.template), settings)


def run_alone(text, template=None):
    """The result of a repository's only file."""
    return playground.simulate(scenario_of({"a.yaml": text}, "a.yaml", template))


def pods(result):
    return [node for node in result.nodes if node.pod]


def notes(result):
    return [finding for finding in result.findings if finding.code == "assumed"]


def problems(result):
    return [finding for finding in result.findings if finding.severity != "note"]
