import json

import pytest


class Report(dict):
    """The JSON of `check`, with its exit status."""

    status: int

    @property
    def statuses(self):
        return {file["path"]: file["status"] for file in self["files"]}

    def codes(self, part="problems"):
        return [one["code"] for file in self["files"] for one in file[part]]

    def messages(self, part="problems"):
        return " ".join(one["message"] for file in self["files"] for one in file[part])


@pytest.fixture
def check(command, tmp_path):
    """Runs `check --format json` in an empty git repository."""
    (tmp_path / ".git").mkdir()

    def check(*arguments):
        done = command("check", *map(str, arguments), "--format", "json")
        report = Report(json.loads(done.stdout))
        report.status = done.exit_code
        return report

    return check
