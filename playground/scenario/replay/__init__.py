"""Turning a Workflow's `status` into a scenario that replays it."""
