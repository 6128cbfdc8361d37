"""What the engine asks of a way of moving, and the simplest one."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lastknown.arrays import Bools, Floats
from lastknown.earth.times import Period
from lastknown.search.histories import Frame, Histories, Paths


class Motion(Protocol):
    @property
    def frame(self) -> Frame: ...

    @property
    def dimensions(self) -> int:
        """How many rows of each history's draws it uses."""

    def can_start(self, histories: Histories) -> Bools: ...

    def paths(self, histories: Histories, periods: list[Period]) -> Paths:
        """Follow the histories over the periods. Called from several threads."""

    def audit(self, unforced: Floats, weights: Floats, until: float) -> list[str]:
        """Refuse paths that rest on too little data; return notes on lesser gaps."""


@dataclass(frozen=True)
class Still:
    frame: Frame
    dimensions = 0

    def can_start(self, histories: Histories) -> Bools:
        return np.ones(len(histories), bool)

    def paths(self, histories: Histories, periods: list[Period]) -> Paths:
        never = np.full((2, len(histories)), np.inf, np.float32)
        x, y = histories.x[None], histories.y[None]
        return Paths(self.frame, histories, np.zeros(1, np.int64), x, y, never)

    def audit(self, unforced: Floats, weights: Floats, until: float) -> list[str]:
        return []
