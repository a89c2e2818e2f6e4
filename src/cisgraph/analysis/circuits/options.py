"""The settings of an inference, with the paper's defaults, which commands and Python share."""

from dataclasses import dataclass, fields
from typing import TypedDict

from cisgraph.errors import InputError

ACTIVITY_SCALES = ("rank", "max", "given")
MOTIF_SCALES = ("confidence", "authors", "rank")
LINKAGES = ("average", "complete", "ward")
WIDEST_WINDOW = 5_000_000


class WindowSettings(TypedDict, total=False):
    """The fields of `Windows`, as keyword arguments."""

    motif_upstream: int
    motif_downstream: int
    promoter_upstream: int
    promoter_downstream: int
    enhancer_distance: int
    ignore_strand: bool


@dataclass(frozen=True)
class Windows:
    motif_upstream: int = 400
    motif_downstream: int = 50
    promoter_upstream: int = 250
    promoter_downstream: int = 500
    enhancer_distance: int = 500_000
    ignore_strand: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            if not 0 <= getattr(self, field.name) <= WIDEST_WINDOW:
                name = field.name.replace("_", " ")
                raise InputError(f"the {name} must lie between 0 and {WIDEST_WINDOW:,} bases")
