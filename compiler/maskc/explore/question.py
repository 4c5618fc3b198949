"""What a user wants compared, and within which limits."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from maskc.hardware.targets import is_timed
from maskc.options import MAX_SHARES, Options, schemes_of, shares_for
from maskc.support.errors import MaskcError


@dataclass(frozen=True, kw_only=True)
class Question:
    orders: tuple[int, ...]
    common: Options = field(default_factory=Options)
    """The options that all candidates share. Each has its own scheme, shares and blocks."""
    schemes: tuple[str, ...] = ()
    blocks: tuple[int, ...] = ()
    """If `schemes` or `blocks` is empty, the search chooses them."""
    entry: str | None = None
    max_build_flash: int | None = None
    max_flash: int | None = None
    """For the export alone, as is `max_stack`."""
    max_stack: int | None = None
    allow_conjectured: bool = False

    def __post_init__(self) -> None:
        hint = f"it runs from 1 to {MAX_SHARES - 1}"
        if not self.orders:
            raise MaskcError("there is no order to compare at", f"give --order; {hint}")
        for order in self.orders:
            if not 0 < order < MAX_SHARES:
                raise MaskcError(f"--order {order} is out of range", hint)
        for scheme in self.schemes:
            shares_for(scheme, None, 1)  # refuses an unknown scheme
        if "auto" in self.schemes:
            message = "--scheme auto is no scheme to compare"
            raise MaskcError(message, "it chooses between two: give --scheme isw --scheme pini")
        for blocks in self.blocks:
            replace(self.common, blocks=blocks)  # refuses a count out of range
        if self.common.refresh == "none":
            message = "--refresh none has no security claim, so it reaches no order"
            raise MaskcError(message, "leave the choice to --refresh auto")

    @property
    def compared_schemes(self) -> tuple[str, ...]:
        return self.schemes or tuple(schemes_of(self.common.target))

    @property
    def is_timed(self) -> bool:
        """Whether the target has a timing model. Without one, costs are in instructions."""
        return is_timed(self.common.target, self.common.extension)

    @property
    def duration_unit(self) -> str:
        return "cycles" if self.is_timed else "instructions"
