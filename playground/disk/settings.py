"""`.retry-playground.yaml`, the settings of a repository."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from playground.analysis import upgrade
from playground.disk import folders
from playground.disk.folders import BadInput
from playground.lint.registry import RULES
from playground.model.errors import ScenarioError
from playground.model.findings import SEVERITY_RANK, Severity
from playground.model.omissions import OmissionKind
from playground.model.scenario import Scenario
from playground.scenario.file.reading import FORMAT, read_scenario
from playground.support import words
from playground.support.yaml import tree
from playground.support.yaml.tree import YamlNode

FILE_NAME = ".retry-playground.yaml"
CODES = tuple(dict.fromkeys((*(rule.code for rule in RULES), *map(str, OmissionKind), *upgrade.CODES)))
"""All that can be ignored."""

_PathCheck = Callable[[Path, YamlNode, bool], None]

_SCENARIO_KEYS = ("argo", "controller", "cluster", "parameters")
_KEYS = (*_SCENARIO_KEYS, "libraries", "exclude", "ignore", "failOn")


@dataclass(frozen=True)
class Settings:
    """A repository's settings. The defaults are those of a repository without the file."""

    folder: Path | None = None  # that holds the file
    scenario: Scenario = field(default_factory=lambda: Scenario(""))  # the release, cluster and parameters
    has_release: bool = False
    controller_file: Path | None = None
    libraries: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore: frozenset[str] = frozenset()
    fail_on: Severity = "warning"

    def excludes(self, path: Path, is_folder: bool = False) -> bool:
        """Whether a pattern of `exclude` matches an absolute path, as in a `.gitignore` beside the settings."""
        if not (self.exclude and self.folder and path.is_relative_to(self.folder)):
            return False
        return self._patterns.match_file(path.relative_to(self.folder).as_posix() + "/" * is_folder)

    @cached_property
    def _patterns(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(self.exclude)


def find(folder: Path) -> Path | None:
    """The nearest settings file in or above an absolute folder, up to the root of its git repository."""
    for one in (folder, *folder.parents):
        if (one / FILE_NAME).is_file():
            return one / FILE_NAME
        if (one / ".git").exists():
            break
    return None


def load(path: Path | None) -> Settings:
    """Raises BadInput, with the line."""
    if path is None:
        return Settings()
    try:
        return read(folders.read_text(path), path.parent, _check_exists)
    except ScenarioError as error:
        raise BadInput(error.message, str(path), error.line) from None


def unknown_code(code: str) -> str | None:
    """A message, if nothing has this code."""
    if code in CODES:
        return None
    advice = f"Did you mean `{right}`?" if (right := words.nearest(code, CODES)) else "A finding shows its code."
    return f"There is no code {words.code(code, 60)}. {advice}"


def read(text: str, folder: Path, check_path: _PathCheck = lambda *_: None) -> Settings:
    """The settings in a text. It touches no disk, so the text may be a visitor's. Raises ScenarioError."""

    def path_of(node: YamlNode, is_file: bool) -> Path:
        path = folders.absolute(folder / node.text)
        check_path(path, node, is_file)
        return path

    documents, duplicates = tree.parse(text.replace("\xa0", " "))
    node, *others = [one for one in documents if one.value is not None] or [YamlNode({})]
    if others or not isinstance(node.value, dict):
        raise ScenarioError('The settings are one YAML mapping, such as `argo: "3.6"`.', (others or [node])[0].line)
    for key, earlier, later in duplicates:
        raise ScenarioError(f"{words.code(key, 60)} is already given on line {earlier.line}.", later.line)
    for key, child in node.fields.items():
        if key not in _KEYS:
            advice = f"Did you mean `{right}`?" if (right := words.nearest(key, _KEYS)) else f"Use {', '.join(_KEYS)}."
            raise ScenarioError(f"There is no setting {words.code(key, 60)}. {advice}", child.line)
    for code in _texts(node, "ignore"):
        if message := unknown_code(code.text):
            raise ScenarioError(message, code.line)

    controller = node.at("controller")
    given = {key: node.fields[key] for key in _SCENARIO_KEYS if key in node.fields}
    if controller.text:
        del given["controller"]
    return Settings(
        folder=folder,
        scenario=read_scenario(YamlNode({"scenario": YamlNode(str(FORMAT)), "manifest": YamlNode("{}"), **given})),
        has_release=node.at("argo").value is not None,
        controller_file=path_of(controller, is_file=True) if controller.text else None,
        libraries=tuple(path_of(one, is_file=False) for one in _texts(node, "libraries")),
        exclude=tuple(map(_pattern, _texts(node, "exclude"))),
        ignore=frozenset(one.text for one in _texts(node, "ignore")),
        fail_on=_severity(node.at("failOn")),
    )


def _texts(node: YamlNode, key: str) -> list[YamlNode]:
    """The items of a list of texts. One text stands for a list of one."""
    value = node.at(key)
    items = value.items if isinstance(value.value, list | None) else [value]
    for item in items:
        if not item.text:
            raise ScenarioError(f"`{key}` must be a list of texts, and has {item.describe()}.", item.line)
    return items


def _pattern(node: YamlNode) -> str:
    pattern = node.text.removeprefix(".") if node.text.startswith("./") else node.text
    try:
        GitIgnoreSpec.from_lines([pattern])
    except ValueError:
        raise ScenarioError(f"{words.code(pattern, 80)} is not a pattern as in `.gitignore`.", node.line) from None
    return pattern


def _check_exists(path: Path, node: YamlNode, is_file: bool) -> None:
    if "\0" in node.text or not (path.is_file() or (path.is_dir() and not is_file)):
        what = "file" if is_file else "folder"
        raise ScenarioError(f"There is no {what} {words.code(node.text, 100)}, counted from this file.", node.line)


def _severity(node: YamlNode) -> Severity:
    if node.value is None:
        return "warning"
    if severity := next((one for one in SEVERITY_RANK if one == node.text), None):
        return severity
    raise ScenarioError(f"`failOn` must be `error`, `warning` or `note`, not {node.describe()}.", node.line)
