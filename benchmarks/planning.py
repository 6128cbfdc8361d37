"""The planner against the manual's square, and its speed.

LASTKNOWN_DATA=... python benchmarks/planning.py [hours] [ahead] [speed]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from harness import LASTKNOWN, machine, median_run
from plan_cases import CASES, DAY_ONE, DAY_TWO, FORECAST, GROUNDS, MAYDAY, fix

import lastknown
from lastknown.earth.times import Period, parse_time
from lastknown.search.inference import infer
from lastknown.search.planning.belief import survey
from lastknown.search.planning.ideal import ideal_allocation
from lastknown.search.planning.patterns.baselines import manual_square, probable_error
from lastknown.search.planning.planner import plan

SAFETY_FACTORS = 1.1, 1.6  # half-sides of the manual's first and second squares, in probable errors


def write_case(path, thing, environment, scenarios, assets):
    path.write_text(
        f"format: 1\nobject: {thing}\nenvironment: {environment}\n"
        f"scenarios: [{', '.join(scenarios)}]\nassets: [{', '.join(assets)}]\n"
    )
    return path


def asset(name, width, start=DAY_ONE, kind="aircraft", speed="150 kt", hours=3, turns=True):
    times = f"start: {start}, duration: {hours} h, reserve: 0%" + ", turn_time: 0 s" * (not turns)
    return (
        f"{{name: {name}, kind: {kind}, speed: {speed}, {times}, sensor: {{sweep_width: {width}}}}}"
    )


def lasting(unit, start, seconds):
    return replace(unit, period=Period(start, start + seconds))


def pos_of(problem, search):
    posterior = infer(problem, [], [search])
    return 1 - float(posterior.weights @ posterior.trial_misses[0])


def by_the_manual(problem, unit, start, safety_factor):
    """The square at a coverage of 1, and the time that it takes."""
    problem, seconds = replace(problem, searches=[]), 3600.0
    for _ in range(3):  # the error grows while the square is flown
        belief = survey(problem, [lasting(unit, start, seconds)], None)
        half_side = safety_factor * probable_error(belief.views[0], belief.weights)
        seconds = (2 * half_side) ** 2 / unit.sensor.sweep_widths.mean() / unit.speed
    belief = survey(problem, [lasting(unit, start, seconds)], None)
    return unit.searching(manual_square(belief, half_side=half_side)[0]), seconds


def share_needed(pos_in, target):
    """The POS in the manual's time, and the least share of it that was seen to reach `target`."""
    low, high = (0, 0), (1, whole := pos_in(1))
    for _ in range(4):  # false position
        share = low[0] + (high[0] - low[0]) * (target - low[1]) / (high[1] - low[1])
        share = share * 0.85 if low == (0, 0) else share * 1.005
        trial = share, pos_in(share)
        low, high = (low, min(trial, high)) if trial[1] >= target else (trial, high)
    return whole, high[0]


def compare(case, second):
    file = lastknown.load(case).file
    problem, unit, start = file.problem, file.units[0], parse_time(DAY_ONE)
    search, seconds = by_the_manual(problem, unit, start, SAFETY_FACTORS[0])
    if second:
        problem, start = replace(problem, searches=[search]), parse_time(DAY_TWO)
        search, seconds = by_the_manual(problem, unit, start, SAFETY_FACTORS[1])

    def ours(share):
        proposal = plan(problem, [lasting(unit, start, share * seconds)], None, extra_hours=False)
        return pos_of(problem, *proposal.taskings[0].searches)

    def limit(share):
        return ideal_allocation(survey(problem, [lasting(unit, start, share * seconds)], None)).pos

    target = pos_of(problem, search)
    return seconds / 3600, target, *share_needed(ours, target), share_needed(limit, target)[1]


def hours(folder):
    rows = []
    print("| case | manual: hours | POS | ours: POS | hours needed | limit: hours needed |")
    for name, (thing, environment, scenarios, width, second) in CASES.items():
        assets = [asset("A", width, turns=False)]  # the manual's hours leave them out
        case = write_case(folder / "case.yaml", thing, environment, scenarios, assets)
        try:
            rows.append(compare(case, second))
            print("| {} | {:.1f} | {:.1%} | {:.1%} | {:.0%} | {:.0%} |".format(name, *rows[-1]))
        except lastknown.InputError as refusal:
            print(f"| {name} | refused: {refusal} |")
    ours, limit = ([row[column] for row in rows] for column in (3, 4))
    print(
        f"median {median(ours):.0%}, worst {max(ours):.0%}; the limit's median {median(limit):.0%}"
    )


def ahead(folder):
    """A likelier wreck that will keep, and a swimmer who will have scattered by tomorrow."""
    sea = "{current: {speed: 0 kt}, current_error: {sigma: 1 kt}, coast: none}"
    swimmer = fix("40N 38 42W", "1.5 NM, object: drifter", 2, DAY_ONE)
    days = {"Today": DAY_ONE, "Tomorrow": "2023-03-03 18:00Z"}
    assets = [asset(name, "0.6 NM", day, speed="90 kt", hours=0.5) for name, day in days.items()]
    stories = [fix("40N 40W", "1.5 NM", 3, DAY_ONE), swimmer]
    case = lastknown.load(write_case(folder / "case.yaml", "stationary", sea, stories, assets))
    problem = case.file.problem
    for unit in case.file.units:
        searches = problem.searches + plan(problem, [unit], None).taskings[0].searches
        problem = replace(problem, searches=searches)
    print(
        f"a day at a time: POS {infer(problem).pos:.1%}; both days together: {case.plan().pos:.1%}"
    )


def speed(folder):
    fleet = [("helicopter", "90 kt", "0.4 NM", 2), ("small-boat", "20 kt", "0.5 NM", 4)]
    for count in (1, 2, 4, 8):
        kinds = (fleet * count)[:count]
        assets = [asset(f"U{n}", w, DAY_ONE, k, s, h) for n, (k, s, w, h) in enumerate(kinds)]
        case = write_case(folder / "case.yaml", "kayak", FORECAST, [MAYDAY, GROUNDS], assets)
        print(f"{count} assets: {median_run([*LASTKNOWN, 'plan', case]).seconds:.1f} s")


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        for benchmark in sys.argv[1:] or ["hours", "ahead", "speed"]:
            {"hours": hours, "ahead": ahead, "speed": speed}[benchmark](Path(scratch))
