"""A river or a tide as a case's current: a pattern in space times one stream in time."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lastknown.arrays import Complexes, Floats
from lastknown.earth.geodesy import Window, bearing_of
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import Shorelines
from lastknown.earth.times import Period
from lastknown.earth.units import HOUR, KNOT, MINUTE, NM, format_bearing, format_length
from lastknown.earth.waters import OnLand
from lastknown.errors import InputError
from lastknown.forcing.field import NOWHERE, Field, Forcing, Modes, with_modes
from lastknown.forcing.inshore import noaa, strait
from lastknown.forcing.inshore.potential import WetCells
from lastknown.forcing.inshore.river import Channel, channel
from lastknown.forcing.inshore.site import REACH, Site
from lastknown.forcing.inshore.streams import STEP, Stream

FARTHEST_STATION = 10 * NM
SURFACE_SPEED = 1 / 0.85  # times the mean over the depth, as in gauging with floats
TIDELESS = 12 * HOUR  # a current with steps this long holds means, and so no tide
RIVER_STEP, TIDE_STEP = MINUTE, 2 * MINUTE  # of the drift


@dataclass(frozen=True)
class InshoreFlow:
    own_name: str
    patterns: list[Field]  # to be added together
    amounts: Callable[[Floats], Complexes]  # at each time: of their first slice + i their second
    step: float
    mend: str  # for a drift that goes beyond it
    own_times: Floats | None = None
    own_credits: frozenset[str] = frozenset()
    is_river: bool = False
    other: Forcing | None = None  # the case's own current

    def over(self, other: Forcing | None) -> "InshoreFlow":
        return replace(self, other=other)

    @property
    def _adds(self) -> bool:
        """A tide is added only to a current that cannot hold one. It takes the place of any
        other."""
        if self.other is None or self.is_river:
            return False
        times = self.other.times
        return times is None or bool(np.median(np.diff(times, append=np.inf)) >= TIDELESS)

    @property
    def name(self) -> str:
        if self.other is None or self.other.name == "none":
            return self.own_name
        return f"{self.own_name}; {'added to' if self._adds else 'beyond it,'} {self.other.name}"

    @property
    def times(self) -> Floats | None:
        others = self.other.times if self.other else None
        if self.own_times is None or others is None:
            return others if self.own_times is None else self.own_times
        shared = self.own_times[(self.own_times >= others[0]) & (self.own_times <= others[-1])]
        return shared if len(shared) else self.own_times

    @property
    def extent(self) -> Window | None:
        if self.other:
            return self.other.extent
        _, west, south, lon_step, lat_step, values, _ = self.patterns[0]
        rows, columns = values.shape[1:3]
        return Window(west, south, west + columns * lon_step, south + rows * lat_step)

    @property
    def spacing(self) -> float:
        """As far as 1 m/s goes in a step."""
        return min(self.step, self.other.spacing if self.other else np.inf)

    @property
    def credits(self) -> frozenset[str]:
        return self.own_credits | (self.other.credits if self.other else frozenset())

    def field(self, window: Window, period: Period) -> Field:
        times = np.arange(period.start // STEP, period.end // STEP + 2) * STEP
        amounts = self.amounts(times)
        layers = [
            Modes(_near(pattern, window), times, amounts, adds=self._adds or k > 0)
            for k, pattern in enumerate(self.patterns)
        ]
        return with_modes(self.other.field(window, period) if self.other else NOWHERE, layers)


def _near(field: Field, window: Window) -> Field:
    return field._replace(west=field.west + 360 * round((window.centre.lon - field.west) / 360))


def river(
    shorelines: Shorelines,
    place: Position,
    toward: complex,
    ends: tuple[Position | None, Position | None],
    speed: float | None = None,
    discharge: float = 0.0,
    depth: float | None = None,
) -> InshoreFlow:
    """From the speed at the surface at that place or, failing that, from the discharge in m³/s."""
    site = Site(place)
    found, how = channel(site, site.water(shorelines), toward, ends), ""
    if speed is None:
        how = f" ({discharge:,.0f} m3/s, {'stated' if depth else 'guessed'} to be "
        depth = depth or 0.27 * discharge**0.39  # Moody and Troutman 2002
        speed, how = (
            SURFACE_SPEED * discharge / (found.section * depth),
            f"{how}{depth:.1f} m deep)",
        )
    way = format_bearing(bearing_of(found.way))
    name = f"the river, {speed / KNOT:.2g} kt toward {way} at {place}{how}, {_course(found)}"

    def amounts(times: Floats) -> Complexes:
        return np.full(len(times), complex(speed))

    return InshoreFlow(name, [found.pattern], amounts, RIVER_STEP, _mend(found), is_river=True)


def _course(found: Channel) -> str:
    upstream, downstream = found.ends
    return (
        f"from {upstream} to {'a fork at ' * found.forks}{downstream}, "
        f"on cells of {found.cell:.0f} m"
    )


def _mend(found: Channel) -> str:
    if found.forks:
        return f"Say which way it goes at the fork, {found.ends[1]}, with `downstream`"
    return f"Add the `water` beyond {found.ends[1]} or, for a lake or the sea, its `current`"


def tide(shorelines: Shorelines, centre: Position, stream: Stream | None) -> InshoreFlow:
    """Round the centre of a case. With no stream, that of the nearest of NOAA's stations."""
    site = Site(centre)
    water = site.water(shorelines)
    cells = strait.cells_of(water)
    stream = stream or _nearest_stream(site, cells)
    station = site.project(*stream.place)
    if abs(station) > FARTHEST_STATION:
        raise InputError(
            f"{stream.name} is {format_length(abs(station))} from the scenarios. One station "
            f"cannot tell the tide more than {format_length(FARTHEST_STATION)} away."
        )
    if np.isinf(strait.ways_by_water(cells, [station])).all():
        raise OnLand(f"on the chart, the water at {centre} does not reach {stream.place}")
    name = f"the tide by {stream.name}, {format_length(abs(station))} off"
    credits = frozenset([noaa.CREDIT] * (stream.known is None))
    if cells.at_the_edge.any():
        found = strait.patterns(site, cells, station, stream.flood)
        mend = (
            f"The tide is worked out for {format_length(REACH)} each way. "
            f"Add a `current` for beyond"
        )
        return InshoreFlow(name, found, stream.at, TIDE_STEP, mend, stream.times, credits)

    # Water that is closed at both ends must be a reach of a tidal river.
    site = Site(stream.place)
    reach = channel(site, site.water(shorelines), stream.flood / abs(stream.flood), reverses=True)

    def along(times: Floats) -> Complexes:
        return (stream.at(times) / reach.way).real + 0j

    mend = "Add the `water` beyond its ends"
    name += f", {_course(reach)}"
    return InshoreFlow(name, [reach.pattern], along, RIVER_STEP, mend, stream.times, credits)


def _nearest_stream(site: Site, cells: WetCells) -> Stream:
    """By water, since the nearest as the crow flies may be in another channel."""
    stations = noaa.stations_near(site.centre)
    near = [station for distance, station in stations if distance <= FARTHEST_STATION]
    if not near:
        raise InputError(
            f"NOAA's nearest current station is {format_length(stations[0][0])} away. Give the "
            "tide from an almanac, as `streams` or as a `diamond`."
        )
    ways = strait.ways_by_water(cells, [site.project(*noaa.place_of(each)) for each in near])
    return noaa.stream_of(near[int(ways.argmin())])
