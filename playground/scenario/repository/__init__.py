"""Many files read as one repository: what in them can run, and where each name is defined. No file is opened here."""

from playground.scenario.repository.catalog import Repository, Target, Unreadable
from playground.scenario.repository.passed_over import PassedOver, PassReason

__all__ = ["PassReason", "PassedOver", "Repository", "Target", "Unreadable"]
