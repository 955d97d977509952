"""Builders that the controller's tests share."""

import json

from tests.helpers import runs

MUTEX = {"mutexes": [{"name": "db"}]}
SEMAPHORE = {"semaphores": [{"configMapKeyRef": {"name": "slots", "key": "db"}}]}


def slots(limit):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "slots"}, "data": {"db": str(limit)}}


def quota(hard):
    return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "team"}, "spec": {"hard": hard}}


def run(*templates, failures=(), documents=(), spec=None, **fields):
    """`fields` are those of the scenario, such as `argo` and `actions`."""
    text = "\n---\n".join([runs.manifest(*templates, **spec or {}), *map(json.dumps, documents)])
    return runs.run(text, *failures, **fields)


def times(records):
    return [(each.started_at, each.ended_at) for each in records]
