"""The settings outside a workflow that shape its pods."""

from typing import NamedTuple

from playground.model.document import Json


class PodSettings(NamedTuple):
    """The namespace's LimitRanges and ResourceQuotas, and the controller's defaults for containers."""

    limit_ranges: tuple[Json, ...] = ()
    quotas: tuple[Json, ...] = ()
    main_container: Json = {}  # noqa: RUF012
    executor: Json = {}  # noqa: RUF012
