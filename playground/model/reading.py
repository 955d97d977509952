"""Facts that the reader records about the user's text: what it repaired, assumed, dropped or made up.

They hold no sentences. The lint rules turn them into findings.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, Self

from playground.model.location import Location


class TextRange(NamedTuple):
    """A part of the user's text. The end is exclusive."""

    start: Location
    end: Location


@dataclass(frozen=True)
class ReadingFact:
    """The base class of all facts."""

    location: Location | None
    in_settings: bool = field(default=False, kw_only=True)
    """It is about the scenario's `controller`, which has no position in any file."""

    def in_file(self, file: str | None) -> Self:
        return self.with_files(lambda _: file)

    def with_files(self, rename: Callable[[str | None], str | None]) -> Self:
        """A copy in which the `file` of every location is changed."""

        def moved(value: Any) -> Any:
            if isinstance(value, TextRange):
                return TextRange(moved(value.start), moved(value.end))
            return value._replace(file=rename(value.file)) if isinstance(value, Location) else value

        return replace(self, **{name: moved(value) for name, value in vars(self).items()})


class AssumptionKind(Enum):
    """What the reader assumed. A comment lists the `subjects` that go with it."""

    # Repairs that turn pasted text into YAML.
    SPECIAL_SPACES = auto()
    QUOTE_MARKS = auto()
    LINE_NUMBERS = auto()
    CODE_FENCES = auto()
    SHELL_COMMAND = auto()
    HELM_OUTPUT = auto()
    TERRAFORM_HEREDOCS = auto()
    PROSE = auto()
    ELLIPSIS = auto()
    HELM_COMMENTS = auto()
    HELM_ESCAPES = auto()
    JINJA_ESCAPES = auto()
    PARTIAL_JSON = auto()  # the brackets that were added
    FIRST_LINE_INDENT = auto()

    # What a document is, and what runs.
    KIND = auto()  # the kind
    FRAGMENT_IGNORED = auto()
    REPEATED_FIELD_IGNORED = auto()
    NO_NAME = auto()
    LIBRARY_RUNS = auto()  # its kind
    ENTRYPOINT = auto()  # the template
    DEFAULTS_FOUND = auto()
    DEFAULTS_ALONE = auto()
    DEFAULTS_OVERRIDDEN = auto()

    # Several files.
    NEAREST_DEFINITION = auto()  # the name, the file that is used, and another that defines it
    SAME_NAMESPACE = auto()  # the kind and name of a LimitRange or ResourceQuota

    # A finished run.
    RECORDED_RUN = auto()
    STORED_LIBRARY = auto()  # its kind and name
    STORED_COPY_IGNORED = auto()  # the field, and the line of the template that counts

    IMPOSSIBLE_EXIT_CODE = auto()  # one that the scenario scripts

    # Our own limits.
    FRAGMENT_TOO_LONG = auto()  # the limit
    TOO_MANY_FACTS = auto()  # the limit


@dataclass(frozen=True)
class Assumption(ReadingFact):
    """A repair or an interpretation of the text."""

    kind: AssumptionKind
    subjects: tuple[str | int, ...] = ()


class FragmentKind(Enum):
    """What a document with no `kind` was recognised as."""

    SPEC_FIELDS = auto()
    TEMPLATE = auto()
    TEMPLATES = auto()
    TEMPLATE_FIELDS = auto()
    STEPS = auto()
    TASKS = auto()
    CONTAINER_FIELDS = auto()
    POD_SPEC_PATCH = auto()
    STRATEGY_FIELDS = auto()
    BACKOFF_FIELDS = auto()


@dataclass(frozen=True)
class Fragment(ReadingFact):
    """A piece of a manifest that was wrapped in a Workflow."""

    kind: FragmentKind


class StandInKind(Enum):
    STEP = auto()
    TASK = auto()
    TEMPLATE = auto()
    CONTAINER = auto()
    OUTPUTS = auto()
    PARAMETER = auto()
    DEFAULT = auto()  # a library's parameter whose default a submitter has to replace
    VOLUME = auto()
    ARTIFACT = auto()
    CONFIG_MAP_KEY = auto()
    VARIABLE = auto()  # a `workflow.*` variable other than a parameter
    OUTPUT = auto()  # the value of a pod's output, used unless one is scripted


@dataclass(frozen=True)
class StandIn(ReadingFact):
    """Something that the text needs and lacks, made up so that it can run. The location is that of its first use."""

    kind: StandInKind
    name: str
    of: str = ""  # the library of a template, the ConfigMap of a key, the template of an output, or a default's tag
    value: str = ""


@dataclass(frozen=True)
class MissingDefinition(ReadingFact):
    """A template or library that a complete workflow refers to and the text lacks. It gets no stand-in."""

    kind: str  # `template`, or the kind of the library
    name: str
    stub: str  # YAML that would stand in for it
    stub_location: Location | None  # the end of the line below which the stub fits; None if it fits nowhere


@dataclass(frozen=True)
class DuplicateKey(ReadingFact):
    """The second occurrence of a key in one mapping."""

    key: str
    earlier: Location


@dataclass(frozen=True)
class DroppedField(ReadingFact):
    """The base class of facts about a field that the decoder does not read."""

    key: str
    holder: str  # the Go type of the mapping that it is in, such as `WorkflowStep`
    is_null: bool = field(default=False, kw_only=True)  # as generators write the fields that they do not use


class FieldHome(NamedTuple):
    """Where a misplaced field belongs, seen from the mapping that it is in."""

    relation: Literal["child", "parent", "called template"]
    child: str = ""  # the key of that child


@dataclass(frozen=True)
class UnknownField(DroppedField):
    """A field that no release has in this place."""

    home: FieldHome | None = None
    suggestion: str | None = None  # the field that was probably meant
    key_range: TextRange | None = None  # set if renaming it to the suggestion is possible


@dataclass(frozen=True)
class MisplacedSetting(DroppedField):
    """A `retryStrategy` or `templateDefaults` where Argo reads none."""

    home: FieldHome | None = None


@dataclass(frozen=True)
class FieldOfOtherRelease(DroppedField):
    """A field that the chosen release does not have yet, or no longer has."""

    change: Literal["added", "removed"]
    series: str  # the first that has it if it was added, else the last


@dataclass(frozen=True)
class ExitCodeUnderOutputs(ReadingFact):
    """A tag that reads `steps.NAME.outputs.exitCode`, which Argo spells `steps.NAME.exitCode`."""

    step: str  # `steps.NAME` or `tasks.NAME`
    range: TextRange


class Misreading(Enum):
    COLLECTION_AS_VALUE = auto()  # a list or mapping as a parameter's value
    UNQUOTED_SCALAR = auto()  # a number or boolean that is not written back as it was given
    BOOLEAN_ITEM = auto()  # `y` or `n` in `withItems`
    TYPOGRAPHIC_QUOTES = auto()
    INVISIBLE_CHARACTER = auto()  # `written` is that character


@dataclass(frozen=True)
class MisreadValue(ReadingFact):
    """A value that YAML or Argo reads otherwise than it looks."""

    kind: Misreading
    label: str  # the field, as messages name it
    written: str  # empty for a list or mapping
    read_as: str
    quoted: str  # YAML for what was probably meant
    range: TextRange | None


@dataclass(frozen=True)
class UnrenderedValue(ReadingFact):
    """A Helm, Jinja or Terraform placeholder in a field that does not decide the retries."""

    advice: str


SettingName = Literal[
    "parallelism",
    "namespaceParallelism",
    "resourceRateLimit",
    "initialDelay",
    "instanceID",
    "workflowRestrictions",
    "initlessPod",
    "disableAgentPodCreation",
    "TRANSIENT_ERROR_PATTERN",
    "ARGO_POD_STATUS_CAPTURE_FINALIZER",
    "DISABLE_MAX_RECURSION",
    "RETRY_HOST_NAME_LABEL_KEY",
    "TASK_RESULT_TIMEOUT_DURATION",
]
"""The controller's settings and environment variables that could change a run and are not simulated."""


@dataclass(frozen=True)
class UnsimulatedSetting(ReadingFact):
    """A setting of the controller that is in the text and has no effect on the simulation."""

    name: SettingName
