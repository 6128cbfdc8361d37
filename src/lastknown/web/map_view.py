"""The map with its legend, base maps and time slider."""

import asyncio
from pathlib import Path
from typing import Any

from nicegui import ui
from nicegui.events import GenericEventArguments

from lastknown.earth.geodesy import Window
from lastknown.earth.positions import Position
from lastknown.earth.shorelines import built_in_shorelines
from lastknown.earth.times import format_time
from lastknown.formats.files import LARGEST_FILE
from lastknown.search.domain import Domain
from lastknown.search.report import overlay
from lastknown.web import sorties
from lastknown.web.chart import LeafletMap, bounds_of
from lastknown.web.frame import MapFrame, frame_of
from lastknown.web.session import Session, in_plain_words
from lastknown.web.shapes import Shape, case_shapes, dragged
from lastknown.web.store import Edit
from lastknown.web.tiles import TILES
from lastknown.web.time_bar import TimeBar
from lastknown.web.uploads import Inbox
from lastknown.web.view import View
from lastknown.web.widgets import attempt, box, button, icon_button, tell, text

ROOM_TO_DRIFT = 25_000  # metres; the least view at sea


class MapView:
    def __init__(self, session: Session, facts: ui.element) -> None:
        self.session, self.inbox, self.facts = session, Inbox(session), facts
        self.frame, self.shapes = MapFrame(), dict[str, Shape]()
        self._tiles, self._seen = "", dict[str, Any]()
        self._level = ""
        self._shapes_of = session.view
        self._ground_of: object = None
        self._framing, self._grounding = asyncio.Lock(), asyncio.Lock()
        with box("map"):
            self.chart = LeafletMap(self.inbox.url, LARGEST_FILE)
            with box("tools"):
                icon_button("filter_center_focus", "Fit the map to the probability", self.fit)
                with icon_button("layers", "Base map"):
                    self.layers = ui.menu().props("auto-close")
            self.legend, self.banner = box("key"), box("banner")
        self.time = TimeBar(session, self.show_frame)
        self.chart.on("view", self._view_changed).on("moved", self._moved)
        self.chart.on("refused", lambda event: tell(in_plain_words(event.args["reason"])))

    async def refresh(self) -> None:
        self.time.refresh()
        self._layer_menu()
        await self._show_shapes()
        await self.show_frame()
        await self._show_ground()

    async def _show_shapes(self) -> None:
        async with self._framing:
            shapes = await asyncio.to_thread(case_shapes, view := self.session.view)
            self.shapes, self._shapes_of = {shape.id: shape for shape in shapes}, view
            self.chart.show("case", shapes)

    def fit(self) -> None:
        if window := self._all_of_interest():
            self.chart.fit(window)

    def _all_of_interest(self) -> Window | None:
        """The probability, where it began, and the plan."""
        shapes = [
            shape
            for shape in self.shapes.values()
            if shape.role in ("scenario", "plan", "assigned")
        ]
        points = [at for shape in shapes for line in shape.lines for at in line]
        points += [shape.anchor for shape in shapes if shape.anchor]
        window = self.frame.window
        for lat, lon in points:
            spot = Window(lon, lat, lon, lat)
            window = window.joined(spot) if window else spot.padded(ROOM_TO_DRIFT)
        room = ROOM_TO_DRIFT * self.session.view.is_in_open_water
        return window and window.padded(max(room - min(window.size), 0) / 2)

    async def show_frame(self) -> None:
        """Stops that the slider has passed while one was being drawn are skipped."""
        wanted = self.session.view, self.time.stop
        async with self._framing:
            if wanted[0] is not self.session.view or wanted[1] != self.time.stop:
                return
            view, stop = wanted
            self.frame = frame = await asyncio.to_thread(frame_of, view, stop, self._level)
            label = format_time(view.series.times[stop]) if view.series else ""
            self.chart.run_method("probability", frame.layer, label)
            if everything := self._all_of_interest():
                self.chart.follow(frame.window or everything, everything)
            self._describe(frame)

    async def _show_level(self, level: str) -> None:
        self._level = level
        await self.show_frame()
        if self.frame.window:
            self.chart.fit(self.frame.window)

    def _describe(self, frame: MapFrame) -> None:
        with self.facts.clear():
            for name, value in frame.facts.items():
                with box("fact"):
                    text(name, "caption")
                    text(value, "value")
        with self.banner.clear():
            if frame.problem:
                with box("problem").props("role=alert"):
                    text("No map", "title")
                    # The line matters when the file itself cannot be read.
                    text(in_plain_words(frame.problem) if self.session.view.case else frame.problem)
                    button("Try again", self.session.reload)
            for note in frame.notes:
                text(note.replace("`", ""), "note")
        with self.legend.clear():
            if layer := frame.layer:
                if shown := next(
                    (name for name, is_shown in frame.levels.items() if is_shown), None
                ):
                    choice = ui.toggle([*frame.levels], value=shown).props(
                        "dense no-caps unelevated"
                    )
                    choice.on_value_change(lambda event: self._show_level(event.value))
                text(f"Probability, {layer['unit']}", "caption")
                box("ramp").style(f"background: linear-gradient(90deg, {','.join(overlay.RAMP)})")
                with box("ticks"):
                    for tick in layer["ticks"]:
                        text(f"{float(f'{tick:.2g}'):g}")
                with box("marks"):
                    text("50%", "mark")
                    text("90%", "mark dashed")
                    if "POS so far" in frame.facts:
                        text("Searched", "mark dotted")
                    if "Stranded" in frame.facts:
                        text("Stranded", "mark dot")
                for credit in (
                    self.session.view.case.forcings.credits if self.session.view.case else []
                ):
                    words, _, address = credit.rpartition(", ")
                    ui.link(words, address, new_tab=True).classes("caption")

    async def _moved(self, event: GenericEventArguments) -> None:
        if not (shape := self.shapes.get(event.args["id"])) or not shape.anchor:
            return
        to = Position(*event.args["to"])
        if shape.unit:
            work = sorties.move(self.session, shape.unit, Position(*shape.anchor), to)
        else:
            seen = self._shapes_of.data
            values = dragged(shape, seen, to, [Position(*at) for at in event.args["points"]])
            work = self.session.change(Edit(seen, values, insists=True))
        if not await attempt(work):
            await self._show_shapes()

    def _layer_menu(self) -> None:
        async def choose(tiles: str) -> None:
            self._tiles = tiles
            if not tiles and "base_map" in self.session.view.data:
                await attempt(self.session.set({("base_map",): None}))
            await self._show_ground()

        with self.layers.clear():
            ui.menu_item("Built-in coast", lambda: choose(""))
            self.chart.asks_for_file(ui.menu_item("Your own GeoTIFF…"), "base")
            ui.separator()
            text("Online. The server learns where you are looking.", "caption padded")
            for name in TILES:
                ui.menu_item(name, lambda name=name: choose(name))

    async def _view_changed(self, event: GenericEventArguments) -> None:
        self._seen = event.args
        await self._show_ground()

    async def _show_ground(self) -> None:
        async with self._grounding:
            view, seen = self.session.view, self._seen
            base = getattr(view.case.entry, "base_map", None) if view.case else None
            stated = view.case.entry.environment if view.case else None
            coast = stated and (stated.coast, stated.water)
            if not seen or self._ground_of == (
                now := (seen, base, coast, view.domain, self._tiles)
            ):
                return
            self._ground_of = now
            ground = {"landOnTop": view.domain is Domain.SEA, "ashore": view.domain is Domain.LAND}
            tiles = TILES[self._tiles]._asdict() if self._tiles else None
            await attempt(self._send_ground(view, base, seen, ground | {"tiles": tiles}))

    async def _send_ground(
        self, view: View, base: Path | None, seen: dict[str, Any], ground: dict[str, Any]
    ) -> None:
        window, (width, height) = Window(*seen["window"]), seen["size"]
        if not width or not height:
            return
        shorelines = view.case.prior.shore.shorelines if view.case else built_in_shorelines
        around = window.padded(0.25 * max(window.size))
        ground["coast"] = await asyncio.to_thread(
            overlay.coast_rings, shorelines, around, 2 * width
        )
        try:
            if base:
                ground["picture"] = await asyncio.to_thread(_picture, base, window, (width, height))
                ground["bounds"] = bounds_of(window)
        finally:
            self.chart.run_method("ground", ground)


def _picture(path: Path, window: Window, size: tuple[int, int]) -> str:
    from lastknown.formats.base_map import read_base_map  # GDAL is slow to load

    return overlay.data_url(read_base_map(path, window, size))
