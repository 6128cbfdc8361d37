"""The schedule of the search for patterns. Its figures were tuned on `benchmarks/planning.py`."""

from typing import NamedTuple

from lastknown.search.planning.patterns.annealing import Annealing

STRICT = 1e6  # no gain is worth a breach
FIRM = 30.0  # for a second try, after the first has stuck astride an obstacle


class Round(NamedTuple):
    candidates: int  # the best of the round before
    particles: int  # to anneal on
    sweeps: int  # over all the units
    trials: int  # for each unit in each sweep
    # Here its strictness is the share of the value lost for a breach as long as the pattern.
    annealing: Annealing
    judged_on: int | None = None  # particles for ranking the candidates leg by leg; None for all


# Early rounds may break the rules a little, so that a pattern can slide past an obstacle.
_LOOSE = Annealing(step_size=0.5, temperature=0.004, strictness=0.5, thrift=0.25)
_WARM = Annealing(step_size=0.5, temperature=0.003, strictness=1.5, thrift=0.5)
_COOL = Annealing(step_size=0.4, temperature=0.001, strictness=6.0)
_GREEDY = Annealing(step_size=0.3, temperature=0.0, strictness=STRICT)
_FINE = _GREEDY._replace(step_size=0.2)
_POLISH = _GREEDY._replace(step_size=0.12, exact=True)

ROUNDS = [
    Round(candidates=32, particles=1024, sweeps=2, trials=250, annealing=_LOOSE, judged_on=12288),
    Round(candidates=12, particles=2048, sweeps=4, trials=350, annealing=_WARM),
    Round(candidates=6, particles=4096, sweeps=4, trials=400, annealing=_COOL),
    Round(candidates=4, particles=4096, sweeps=2, trials=300, annealing=_FINE),
    Round(candidates=2, particles=12288, sweeps=4, trials=250, annealing=_POLISH),
]
QUICK_ROUNDS = [
    Round(candidates=12, particles=4096, sweeps=1, trials=500, annealing=_WARM, judged_on=12288),
    Round(candidates=2, particles=12288, sweeps=2, trials=400, annealing=_GREEDY),
]
# For a sortie that is given more time.
EXTENSION = [
    Round(candidates=1, particles=4096, sweeps=1, trials=1500, annealing=_GREEDY),
    Round(candidates=1, particles=12288, sweeps=1, trials=150, annealing=_POLISH),
]


def firmer(round_: Round) -> Round:
    strictness = max(round_.annealing.strictness, FIRM)
    return round_._replace(annealing=round_.annealing._replace(strictness=strictness))
