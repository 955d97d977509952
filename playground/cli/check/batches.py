"""From the paths that `check` is given to batches: the files that share one settings file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from playground.cli import source as sources
from playground.disk import folders
from playground.disk import settings as settings_file
from playground.disk.folders import BadInput
from playground.disk.project import Project, open_project
from playground.disk.settings import Settings
from playground.model.findings import Severity
from playground.model.releases import RELEASES
from playground.scenario.file import links

_FROM = re.compile(r"""(?:^|["{,] ?)from"?:""", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    """The flags of `check`. Those that a settings file has too add to it, or take its place."""

    only_argo: bool = False
    argo: str | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)
    libraries: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fail_on: Severity | None = None
    upgrade_to: str | None = None
    with_fixes: bool = False
    with_overview: bool = False
    processes: int = 1


@dataclass(frozen=True, eq=False)
class Batch:
    """Files that are checked under the same settings. All mappings are by the project's keys."""

    project: Project
    options: CheckOptions
    names: Mapping[str, str]  # the files to check, each as the user would write its path
    named: frozenset[str]  # those given by name, which may hold anything that `run` takes
    streams: frozenset[str]  # standard input and links, which are not on disk
    errors: Mapping[str, str]  # why a file could not be read
    skipped: Mapping[str, str]  # by name, the reason: `excluded` or `symbolic-link`

    def name(self, key: str) -> str:
        return self.names.get(key) or os.path.relpath(self.project.path(key))


@dataclass
class _Group:
    """A batch that is being gathered, by absolute path."""

    names: dict[Path, str] = field(default_factory=dict)
    named: set[Path] = field(default_factory=set)
    streams: dict[Path, str] = field(default_factory=dict)  # with their texts
    skipped: dict[str, str] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)


def find_batches(paths: Sequence[str], options: CheckOptions) -> list[Batch]:
    """Each file goes with the nearest settings file above it. Raises BadInput."""
    find = cache(settings_file.find)
    load = cache(partial(_settings, options=options))
    groups: dict[Path | None, _Group] = {}

    def group_of(folder: Path) -> _Group:
        group = groups.setdefault(find(folder), _Group())
        group.folders.append(folder)
        return group

    for argument in paths:
        path = folders.absolute(argument)
        if argument == "-" or (links.is_link(argument) and not os.path.exists(argument)):
            source, group = sources.read(argument), group_of(Path.cwd())
            path = Path.cwd() / f"{source.name}{len(group.streams) or ''}"
            group.names[path], group.streams[path] = source.name, source.text
            group.named.add(path)
        elif os.path.isdir(path):
            settings = load(find(path))
            listing = folders.list_folder(
                path, settings.folder, lambda one, is_folder: load(find(one.parent)).excludes(one, is_folder)
            )
            name = partial(_name_below, argument, path)
            group_of(path).skipped |= {name(one): "excluded" for one in listing.excluded}
            group_of(path).skipped |= {name(one): "symbolic-link" for one in listing.links}
            for file in listing.files:
                if file.name != settings_file.FILE_NAME:
                    group_of(file.parent).names.setdefault(file, name(file))
        elif options.only_argo and load(find(path.parent)).excludes(path):
            group_of(path.parent).skipped[argument] = "excluded"
        else:
            group = group_of(path.parent)
            group.names[path] = argument
            group.named.update(() if options.only_argo else [path])
    return [_batch(group, load(settings), options) for settings, group in groups.items()]


def _name_below(argument: str, folder: Path, path: Path) -> str:
    return os.path.normpath(os.path.join(argument, path.relative_to(folder)))


def _settings(path: Path | None, options: CheckOptions) -> Settings:
    settings = settings_file.load(path)
    release = options.argo or settings.scenario.argo
    if options.upgrade_to and not (options.argo or settings.has_release):
        release = _release_before(options.upgrade_to)
    elif release == options.upgrade_to:
        raise BadInput(f"The workflows are on {release} already. Give the release that you run now as --argo.")
    parameters = {**settings.scenario.parameters, **options.parameters}
    return replace(
        settings,
        scenario=replace(settings.scenario, argo=release, parameters=parameters),
        has_release=settings.has_release or bool(options.argo),
        libraries=(*settings.libraries, *map(folders.absolute, options.libraries)),
        ignore=settings.ignore.union(options.ignore),
        fail_on=options.fail_on or settings.fail_on,
    )


def _release_before(release: str) -> str:
    names = list(RELEASES)
    if release == names[0]:
        raise BadInput(f"No release here is older than {release}. Give the one that you run now as --argo.")
    return names[names.index(release) - 1]


def _batch(group: _Group, settings: Settings, options: CheckOptions) -> Batch:
    contents = folders.read_all(path for path in group.names if path not in group.streams and path not in group.named)
    for path in group.named - group.streams.keys():
        try:
            contents.texts[path] = folders.read_text(path)
        except BadInput as error:
            contents.errors[path] = error.message
    texts = {**contents.texts, **group.streams}
    has_from = any("scenario" in text and _FROM.search(text) for text in texts.values())
    project = open_project(texts, settings, Path(os.path.commonpath(group.folders)), refers_out=has_from)
    return Batch(
        project=project,
        options=options,
        names={project.key(path): name for path, name in group.names.items()},
        named=frozenset(map(project.key, group.named)),
        streams=frozenset(map(project.key, group.streams)),
        errors={project.key(path): message for path, message in contents.errors.items()},
        skipped=group.skipped,
    )
