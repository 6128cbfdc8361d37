"""Observations and tests, as the chance of each under each hypothesis."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lastknown.arrays import Floats, Ints
from lastknown.belief.weights import log_of
from lastknown.errors import InputError, suggestion, within
from lastknown.odds.chances import (
    Value,
    read_amount,
    read_chance,
    read_count,
    read_shares,
    unmasked,
)

ByHypothesis = Mapping[str, Value] | Sequence[Value]  # a sequence is in the prior's order
Outcomes = Mapping[str, ByHypothesis]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Something seen, `times` times over.

    Give its `chances` under each hypothesis, or `ratios` in proportion to them. With neither, the
    name is that of an outcome of one of the tests.
    """

    name: str
    chances: ByHypothesis | None = None
    ratios: ByHypothesis | None = None
    times: Value = 1


@dataclass(frozen=True)
class Test:
    """Something that could be looked at next."""

    name: str
    outcomes: list[str]
    chances: Floats  # by outcome and hypothesis
    cost: float | None = None

    @classmethod
    def read(cls, name: str, outcomes: Outcomes, hypotheses: Sequence[str]) -> Self:
        """One outcome alone implies the other: that it does not happen."""
        if not outcomes:
            raise InputError("give at least one outcome")
        rows = {}
        for outcome, chances in outcomes.items():
            with within(f"'{outcome}'"):
                rows[outcome] = in_order(chances, hypotheses)
        if len(rows) == 1:
            rows[f"not {next(iter(rows))}"] = ["rest"] * len(hypotheses)
        columns = []
        for at, hypothesis in enumerate(hypotheses):
            with within(f"the outcomes under '{hypothesis}'"):
                columns.append(read_shares({outcome: row[at] for outcome, row in rows.items()}))
        return cls(name, list(rows), np.column_stack(columns))


def in_order(given: ByHypothesis, hypotheses: Sequence[str]) -> list[Value]:
    """A value for each hypothesis. In a mapping, `others` stands for those not named."""
    if not isinstance(given, Mapping):
        if isinstance(given, str | float | int) or len(given) != len(hypotheses):
            raise InputError(f"give one value for each of: {', '.join(map(str, hypotheses))}")
        return list(given)
    for name in given.keys() - {*hypotheses, "others"}:
        hint = suggestion(str(name), map(str, hypotheses))
        raise InputError(f"'{name}' is not a hypothesis. {hint}")
    absent = [name for name in hypotheses if name not in given]
    if absent and ("others" not in given or "others" in hypotheses):
        raise InputError(f"there is no value for '{absent[0]}'")
    return [given[name if name in given else "others"] for name in hypotheses]


def read_evidence(
    item: Evidence | str, hypotheses: Sequence[str], tests: Sequence[Test]
) -> tuple[str, Sequence[float], int]:
    """Its name, its likelihood under each hypothesis, and how often it was seen."""
    item = item if isinstance(item, Evidence) else Evidence(str(item))
    with within(f"'{item.name}'"):
        if item.chances is not None and item.ratios is not None:
            raise InputError("give chances or ratios, not both")
        if item.chances is not None:
            row = list(map(read_chance, in_order(item.chances, hypotheses)))
        elif item.ratios is not None:
            row = list(map(read_amount, in_order(item.ratios, hypotheses)))
        else:
            row = _outcome(item.name, tests)
        return item.name, row, read_count(item.times)


def _outcome(name: str, tests: Sequence[Test]) -> list[float]:
    """An outcome's chances. Where tests share its name, it is called `test: outcome`."""
    rows = {
        (f"{test.name}: {outcome}", outcome): row
        for test in tests
        for outcome, row in zip(test.outcomes, test.chances.tolist(), strict=True)
    }
    found = [names for names in rows if name in names]
    if len(found) == 1:
        return rows[found[0]]  # type: ignore[no-any-return]
    if found:
        raise InputError(f"say which test: {' or '.join(repr(full) for full, _ in found)}")
    hint = suggestion(name, [outcome for _, outcome in rows]) if rows else ""
    raise InputError(f"it has no chances and is not an outcome of any test. {hint}".strip())


@dataclass(frozen=True)
class Record:
    """A sequence of evidence. Each distinct item is held once, since long records repeat a few."""

    names: Sequence[str]
    log_likelihoods: Floats  # by item and hypothesis
    times: Floats  # by item
    order: Ints  # the item at each step
    relative: bool  # whether some likelihoods are only in proportion to chances

    @classmethod
    def read(
        cls, evidence: Iterable[Evidence | str], hypotheses: Sequence[str], tests: Sequence[Test]
    ) -> Self:
        steps = [evidence] if isinstance(evidence, Evidence | str) else list(evidence)
        try:
            index = {item: at for at, item in enumerate(dict.fromkeys(steps))}
        except TypeError:
            raise InputError("each item of evidence is an Evidence or an outcome's name") from None
        items = [read_evidence(item, hypotheses, tests) for item in index]
        return cls(
            [name for name, _, _ in items],
            log_of(np.array([row for _, row, _ in items], float).reshape(-1, len(hypotheses))),
            np.array([times for _, _, times in items], float),
            np.fromiter(map(index.__getitem__, steps), np.intp, len(steps)),
            any(isinstance(item, Evidence) and item.ratios is not None for item in index),
        )

    @classmethod
    def of_logs(cls, log_likelihoods: Floats, hypotheses: Sequence[str]) -> Self:
        logs = np.asarray(unmasked(log_likelihoods), float)
        if logs.ndim != 2 or logs.shape[1] != len(hypotheses) or not (logs < np.inf).all():
            raise InputError(
                "log-likelihoods need a row for each observation and a column for each "
                "hypothesis, with none masked, NaN or +inf"
            )
        count = len(logs)
        return cls(["observation"] * count, logs, np.ones(count), np.arange(count), relative=True)

    def name(self, step: int) -> str:
        item = int(self.order[step])
        return self.names[item] + (f" x {self.times[item]:,.0f}" if self.times[item] != 1 else "")
