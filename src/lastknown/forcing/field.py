"""Current and wind. Every source becomes one kind of field, so there is one drift kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import Window
from lastknown.earth.times import Period, format_time
from lastknown.earth.units import DAY, HOUR
from lastknown.errors import InputError
from lastknown.jit import borrowing_kernel, helper
from lastknown.vector_math import ONE, ZERO, clip, f32, i32, u32

# A layer's row of `Insets.layout`: when it applies, its grid, and where its times and values lie.
START, END, WEST, SOUTH, LON_STEP, LAT_STEP, ROWS, COLUMNS, TIMES, TIMES_END, VALUES = range(11)

# Whether it is added to what lies beneath; and for `Modes`, where the second slice of values lies.
ADDS, SECOND_SLICE, LAYOUT_COLUMNS = 11, 12, 13
TIME_SLICES = -1  # in place of that, for a layer with a slice for each time
REPLACE, LAY_OVER, ADD = range(3)  # what a layer does with the values that are there already

_Geometry = tuple[float, float, float, float, int, int]  # from WEST to COLUMNS


class NeedsKey(InputError):
    """A file cannot be read until the case says more. `offer` is the likeliest value."""

    def __init__(self, message: str, key: str, offer: Any) -> None:
        super().__init__(message)
        self.key = key
        self.offer = offer


class Insets(NamedTuple):
    """Grids laid over a field, packed into three arrays so that one compiled kernel serves all."""

    layout: Floats
    times: Floats
    values: Floats


class Field(NamedTuple):
    """East and north components in m/s on a regular grid. One node holds everywhere."""

    times: Floats
    west: float
    south: float
    lon_step: float
    lat_step: float
    values: Floats  # float32 (time, lat, lon, component); NaN where nothing is known
    insets: Insets = Insets(np.zeros((0, LAYOUT_COLUMNS)), np.zeros(0), np.zeros(0, np.float32))


NOWHERE = Field(np.zeros(1), 0.0, 0.0, 1.0, 1.0, np.full((1, 1, 1, 2), np.nan, np.float32))


class Modes(NamedTuple):
    """A flow that keeps its shape: one or two patterns, each times an amount that changes."""

    patterns: Field  # with a slice for each, in place of a slice for each time
    times: Floats
    amounts: Complexes  # of the first pattern + i the second
    adds: bool


class Forcing(Protocol):
    """A source of current or wind."""

    @property
    def name(self) -> str: ...

    @property
    def times(self) -> Floats | None:
        """When it has values; None if it is steady."""

    @property
    def extent(self) -> Window | None:
        """Where it has values; None if everywhere."""

    @property
    def spacing(self) -> float:
        """Metres between its nodes."""

    @property
    def credits(self) -> frozenset[str]:
        """What its licence asks to be shown with it."""

    def field(self, window: Window, period: Period) -> Field: ...


@dataclass(frozen=True)
class Uniform:
    """The same everywhere: a constant, or a table over time."""

    name: str
    velocity: Complexes
    times: Floats | None = None
    extent: Window | None = None
    spacing: float = np.inf
    credits: frozenset[str] = frozenset()

    def field(self, window: Window, period: Period) -> Field:
        values = np.column_stack([self.velocity.real, self.velocity.imag]).astype(np.float32)
        times = np.zeros(1) if self.times is None else self.times
        return Field(times, 0.0, 0.0, 1.0, 1.0, values.reshape(-1, 1, 1, 2))


def steady(velocity: complex, name: str = "steady") -> Uniform:
    return Uniform(name, np.array([velocity], complex))


def require_times(forcing: Forcing, what: str, period: Period, mend: str = "") -> None:
    """Refuse forcing that begins late, ends early or has a hole. `mend` is for what is no file."""
    if (times := forcing.times) is None:
        return
    problem = f"the {what} in {forcing.name}"
    if period.start < times[0] - 1:
        mend = mend or f"Add a file for the earlier time.{_hold(times[0] - period.start)}"
        raise InputError(
            f"{problem} begins at {format_time(times[0])}, but the drift begins at "
            f"{format_time(period.start)}. {mend}"
        )
    if period.end > times[-1] + 1:
        hold = _hold(period.end - times[-1])
        mend = mend or f"Add a later forecast, or ask for an earlier time.{hold}"
        raise InputError(
            f"{problem} ends at {format_time(times[-1])}, but is needed until "
            f"{format_time(period.end)}. {mend}"
        )
    holes = np.diff(times) > longest_step(times)
    holes &= (times[1:] > period.start) & (times[:-1] < period.end)
    if holes.any():
        at = int(np.argmax(holes))
        hole = Period(times[at], times[at + 1])
        raise InputError(f"{problem} has nothing from {hole}. Add a file for that time.")


def _hold(short: float) -> str:
    """Offered only for a shortfall over which old values are of some use."""
    hint = f" To keep its nearest values, write {{file: ..., hold: {np.ceil(short / HOUR):.0f} h}}."
    return hint if short <= DAY else ""


def longest_step(times: Floats) -> float:
    """Anything longer is a hole. Forecasts thin from hourly to 3- or 6-hourly as they go."""
    if len(times) < 2:
        return np.inf
    steps = np.diff(times)
    if len(steps) > 2 and steps[0] == steps[-1] == steps[1:-1].min() / 2:
        steps = steps[1:-1]  # means are held for half an interval at each end
    usual = float(np.quantile(steps, 0.5, method="lower"))
    return max(min(3 * usual, 1.5 * DAY), 1.5 * usual, 6 * HOUR) + 1


def slices_for(times: Floats, period: Period) -> slice:
    """The times that bracket a period."""
    first = max(int(np.searchsorted(times, period.start, side="right")) - 1, 0)
    return slice(first, int(np.searchsorted(times, period.end)) + 1)


def blank_field(times: Floats, lat: Floats, lon: Floats) -> tuple[Field, Complexes]:
    """A field of zeros at evenly spaced, rising coordinates, and a view of it to write in."""
    steps = [float(axis[-1] - axis[0]) / (len(axis) - 1) for axis in (lon, lat)]
    # A border of NaN lets the kernel clamp its indices and still see that it is outside.
    bordered = np.zeros((len(times), len(lat) + 2, len(lon) + 2), np.complex64)
    bordered[:, [0, -1]] = bordered[:, :, [0, -1]] = complex(np.nan, np.nan)
    values = bordered.view(np.float32).reshape(*bordered.shape, 2)
    corner = float(lon[0]) - steps[0], float(lat[0]) - steps[1]
    field = Field(np.array(times, float), *corner, steps[0], steps[1], values)
    return field, bordered[:, 1:-1, 1:-1]


def overlaid(layers: Sequence[tuple[Field, Period]]) -> Field:
    """Each field, during its period, hides those before it wherever it has a value."""
    parts = []
    for field, period in layers:
        for insets in (
            _as_inset(field, field.times, len(field.times), False, TIME_SLICES),
            field.insets,
        ):
            layout = insets.layout.copy()
            layout[:, [START, END]] = np.clip(layout[:, [START, END]], *period)
            parts.append(insets._replace(layout=layout))
    return NOWHERE._replace(insets=_packed(parts))


def with_modes(field: Field, layers: Sequence[Modes]) -> Field:
    """A layer's amounts are kept after its times."""
    parts = [field.insets]
    for patterns, times, amounts, adds in layers:
        series = np.r_[times, amounts.real, amounts.imag]
        second = patterns.values[:-1].size
        parts.append(_as_inset(patterns, series, len(times), adds, second))
    return field._replace(insets=_packed(parts))


def _as_inset(field: Field, series: Floats, count: int, adds: bool, second: int) -> Insets:
    row = [-np.inf, np.inf, *field[1:5], *field.values.shape[1:3], 0, count, 0, adds, second]
    return Insets(np.array([row]), series, field.values.ravel())


def _packed(parts: Sequence[Insets]) -> Insets:
    layouts, times, values = ([empty] for empty in NOWHERE.insets)
    for part in parts:
        placed = part.layout.copy()
        placed[:, [TIMES, TIMES_END]] += sum(map(len, times))
        placed[:, VALUES] += sum(map(len, values))
        layouts, times, values = [*layouts, placed], [*times, part.times], [*values, part.values]
    return Insets(*(np.concatenate(each) for each in (layouts, times, values)))


@borrowing_kernel
def sample(
    field: Field, time: float, origin: tuple[float, float], y: Floats, x: Floats, out: Floats
) -> None:
    """Interpolate at points given in degrees from `origin` (lat, lon); all arrays are float32.

    `out` has five rows: east, north, and three for scratch.
    """
    _, rows, columns, _ = field.values.shape
    grid = field.west, field.south, field.lon_step, field.lat_step, rows, columns
    early, late, blend = _bracket(field.times, time)
    values, size = field.values.reshape(-1), 2 * rows * columns
    slices = values[early * size :], values[late * size :]
    _sample_layer(slices, (ONE - blend, blend), grid, REPLACE, origin, y, x, out)
    if len(field.insets.layout):
        _sample_insets(field.insets, time, origin, y, x, out)


@borrowing_kernel
def _sample_insets(
    insets: Insets, time: float, origin: tuple[float, float], y: Floats, x: Floats, out: Floats
) -> None:
    for row in insets.layout:
        if row[START] <= time <= row[END]:
            times = insets.times[int(row[TIMES]) : int(row[TIMES_END])]
            shape = int(row[ROWS]), int(row[COLUMNS])
            grid = row[WEST], row[SOUTH], row[LON_STEP], row[LAT_STEP], shape[0], shape[1]
            early, late, blend = _bracket(times, time)
            values, size = insets.values[int(row[VALUES]) :], 2 * shape[0] * shape[1]
            slices, amounts = (values[early * size :], values[late * size :]), (ONE - blend, blend)
            if row[SECOND_SLICE] != TIME_SLICES:
                first = insets.times[int(row[TIMES_END]) :]
                second = first[len(times) :]
                slices = values, values[int(row[SECOND_SLICE]) :]
                amounts = (
                    f32(_between(first[early], first[late], blend)),
                    f32(_between(second[early], second[late], blend)),
                )
            _sample_layer(slices, amounts, grid, ADD if row[ADDS] else LAY_OVER, origin, y, x, out)


@helper
def _bracket(times: Floats, time: float) -> tuple[int, int, float]:
    """The times on either side, and the share of the way between them."""
    late = min(_count_before(times, time), len(times) - 1)
    early = max(late - 1, 0)
    blend = f32(clip((time - times[early]) / max(times[late] - times[early], 1e-9), 0.0, 1.0))
    return early, late, blend


@helper
def _sample_layer(
    slices: tuple[Floats, Floats],
    amounts: tuple[float, float],
    grid: _Geometry,
    role: int,
    origin: tuple[float, float],
    y: Floats,
    x: Floats,
    out: Floats,
) -> None:
    """The sum of so much of each slice."""
    (first, second), columns = slices, grid[5]
    if columns == 1:
        u = amounts[0] * first[0] + amounts[1] * second[0]
        v = amounts[0] * first[1] + amounts[1] * second[1]
        for i in range(len(x) if role == REPLACE or u == u else 0):
            out[0, i], out[1, i] = u, v
    else:
        _find_cells(grid, origin, y, x, out)
        _interpolate(slices, amounts, u32(2 * columns), len(x), role, out)


@helper
def _find_cells(
    grid: _Geometry, origin: tuple[float, float], y: Floats, x: Floats, out: Floats
) -> None:
    (west, south, lon_step, lat_step, rows, columns), up = grid, i32(2 * grid[5])
    along, above, cell = out[2], out[3], out[4].view(np.uint32)
    x_scale, x_zero = f32(1 / lon_step), f32((origin[1] - west) / lon_step)
    y_scale, y_zero = f32(1 / lat_step), f32((origin[0] - south) / lat_step)
    for i in range(len(x)):
        column = clip(x_zero + x[i] * x_scale, ZERO, f32(columns - 2))
        row = clip(y_zero + y[i] * y_scale, ZERO, f32(rows - 2))
        along[i], above[i] = column - np.floor(column), row - np.floor(row)
        cell[i] = i32(row) * up + i32(column) * 2


@helper
def _interpolate(
    slices: tuple[Floats, Floats],
    amounts: tuple[float, float],
    up: int,
    n: int,
    role: int,
    out: Floats,
) -> None:
    (first, second), (some, more) = slices, amounts
    east, north, along, above, cell = out[0], out[1], out[2], out[3], out[4].view(np.uint32)
    for i in range(n):
        a, b = along[i], above[i]
        weights = (ONE - a) * (ONE - b), a * (ONE - b), (ONE - a) * b, a * b
        k, m = np.uint64(cell[i]), np.uint64(cell[i]) + np.uint64(1)
        u = some * _corners(first, k, up, weights) + more * _corners(second, k, up, weights)
        v = some * _corners(first, m, up, weights) + more * _corners(second, m, up, weights)
        if role == REPLACE or u == u:
            east[i] = u + east[i] if role == ADD else u
            north[i] = v + north[i] if role == ADD else v


@helper
def _count_before(times: Floats, time: float) -> int:
    low, high = 0, len(times)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if times[middle] < time else (low, middle)
    return low


@helper
def _between(first: float, second: float, share: float) -> float:
    return first + share * (second - first)


@helper
def _corners(values: Floats, at: np.uint64, up: int, weights: tuple[float, ...]) -> float:
    # Unsigned indices spare Numba's check for negative ones.
    right, top = np.uint64(2), at + np.uint64(up)
    lower: float = weights[0] * values[at] + weights[1] * values[at + right]
    upper: float = weights[2] * values[top] + weights[3] * values[top + right]
    return lower + upper


def velocity_at(field: Field, time: float, lat: Floats, lon: Floats) -> Complexes:
    origin = float(lat[0]), float(lon[0])
    out = np.empty((5, len(lat)), np.float32)
    sample(field, float(time), origin, f32(lat - origin[0]), f32(lon - origin[1]), out)
    velocity: Complexes = out[0].astype(float) + 1j * out[1]
    return velocity
