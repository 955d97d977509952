"""How the expr language differs among Argo's releases: the `expr` column of the release table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    """The defaults are those of 4.1."""

    version: str = "1.17.8"


EXPR_4_1 = Dialect()
EXPR_3_7 = Dialect(version="1.17.7")
EXPR_3_6 = Dialect(version="1.17.7")
EXPR_3_5 = Dialect(version="1.17.5")
