"""Scenarios with odds."""

import json

import playground
from tests.helpers.runs import manifest, pod

HOUR = {"duration": "1h"}


def with_odds(text, *jobs, runs=4000, seed=1, prices=None, **fields):
    odds = {"runs": runs, "seed": seed, "prices": prices, "jobs": list(jobs)}
    return playground.load(json.dumps({"scenario": 1, "manifest": text, "odds": odds, **fields}))


def retried(limit, memory=None, **strategy):
    return manifest(pod(memory=memory, retryStrategy={"limit": limit, **strategy}))


def flaky(chance, outcome=1, **fields):
    return {"failures": [{"outcome": outcome, "chance": chance}], **fields}
