"""Whatever a user gives us, as a Scenario: a scenario file, a link, or pasted text."""

import json

from playground.model.errors import ScenarioError
from playground.model.releases import find_release
from playground.model.scenario import Scenario
from playground.scenario.file import format as file
from playground.scenario.file import links
from playground.scenario.file.reading import read_scenario
from playground.scenario.log import ReadingLog
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS
from playground.scenario.prepare import prepare
from playground.scenario.replay import rules as replay
from playground.scenario.schema import decoding
from playground.support.yaml import tree


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise ScenarioError("This is not text in UTF-8 or UTF-16. Save it as UTF-8.") from None


def read(text: str) -> Scenario:
    """The scenario in `text`. A manifest is only text here, so one that cannot be decoded is accepted."""
    tree.check_size(text)
    if links.is_link(text):
        return links.decode(text)
    if node := file.find(text):
        return read_scenario(node)
    return replay.as_scenario(text)


def load(text: str) -> Scenario:
    """As `read`, but a manifest that cannot be decoded is a ScenarioError too, with its line counted in `text`."""
    scenario = read(text)
    try:
        prepare(scenario)
    except ScenarioError as error:
        raise _located(error, text, scenario) from None
    return scenario


def _located(error: ScenarioError, text: str, scenario: Scenario) -> ScenarioError:
    if scenario.manifest == text:
        return error
    node = file.find(text)
    if node and error.line is None:
        try:  # the file has the lines that the controller's setting has lost
            settings, release = node.at("controller"), find_release(scenario.argo)
            decoding.decode(settings.at("workflowDefaults"), DEFAULTS, release, ReadingLog(text))
            decoding.decode(settings, CONTROLLER_SETTINGS, release, ReadingLog(text))
        except ScenarioError as placed:
            return placed
    in_file = error.location.file if error.location else None
    if error.location and (offset := file.manifest_line_offset(text, in_file)):
        return ScenarioError(error.message, error.location.line + offset)
    where = f"`{in_file}`" if in_file else "the manifest"
    message = error.message if error.line is None else f"On line {error.line} of {where}: {error.message}"
    field = node and (node.at("files", in_file) if in_file else node.at("from" if scenario.source else "manifest"))
    return ScenarioError(message, field.line if field else None)
