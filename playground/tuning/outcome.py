"""A tuned manifest, with its odds against those of the original."""

import difflib
from dataclasses import dataclass
from typing import NamedTuple

from playground.chance.estimate import Estimate
from playground.model.scenario import Scenario
from playground.tuning.choices import Choice


class Saving(NamedTuple):
    """The best strategy that a released Argo can follow, and the best with the proposed `lastRetry.exitCodes`."""

    released: Choice
    proposed: Choice

    @property
    def share(self) -> float:
        return max(1 - self.proposed.cost / self.released.cost, 0) if self.released.cost else 0


@dataclass(frozen=True)
class Tuning:
    """`before` and `after` are drawn with the scenario's seed, so `odds` gives the same for each manifest."""

    template: str
    aim: float
    original: Scenario
    scenario: Scenario  # the original, if nothing beats its strategy
    choice: Choice  # the best that was found, even if it was not written
    ladder: tuple[int, ...]  # the bytes that `scenario` gives each attempt, if all run out of memory
    before: Estimate
    after: Estimate
    reaches_aim: bool
    changes: tuple[str, ...]  # sentences on what was changed besides the sizes and the limit, and why
    obstacles: tuple[str, ...]  # sentences on why the aim is not reached
    notes: tuple[str, ...]
    saving: Saving | None  # None where there is no ladder to choose
    fails_script: bool  # the scenario's own `failures` are survived now, and would no longer be

    @property
    def is_changed(self) -> bool:
        return self.scenario.texts != self.original.texts

    def diff(self, manifest_name: str = "manifest") -> str:
        """The changes to the manifest and its files, as a unified diff."""
        lines: list[str] = []
        for file, new in self.scenario.texts.items():
            old, name = self.original.text_of(file), file or manifest_name
            lines += difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, n=2, lineterm="")
        return "".join(f"{line}\n" for line in lines)
