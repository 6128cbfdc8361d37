// The map. It draws what it is sent and reports what the user does; it knows nothing of cases.
// Names reach the page only through textContent and Vue's {{ }}, so they stay text.
import { leaflet as L } from "nicegui-leaflet";

const INK = "#1b2733";
const NM = 1852;
const PANES = { under: 190, base: 210, heat: 230, land: 240, grid: 250 };
const MINUTES = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600];
const STYLES = {
  scenario: { color: "#5a6673", weight: 1.2, fill: false },
  searched: { color: "#33424f", weight: 1.4, dashArray: "0.5 3.5", fillOpacity: 0.07 },
  clue: { color: INK, weight: 1.2, fill: false },
  closed: { color: "#c00000", weight: 1.5, dashArray: "8 3 2 3", fillOpacity: 0.06 },
  plan: { weight: 2, fill: false },
  own: { color: "#7a3b9c", weight: 1.5, dashArray: "5 4", fill: false },
  draft: { color: INK, weight: 2.5, fillOpacity: 0.08 },
  segment: { color: "#4d5b69", weight: 1, fill: false },
  assigned: { weight: 2.5, fillOpacity: 0.1 },
  trails: { color: "#6b5335", weight: 1, dashArray: "3 3" },
  roads: { color: "#7d7866", weight: 2 },
  streams: { color: "#56b4e9", weight: 1.2 },
  water: { color: "#56b4e9", weight: 2 },
  barriers: { color: INK, weight: 1, dashArray: "1 3" },
  trimmed: { color: "#66727f", weight: 1.5, dashArray: "2 5", fill: false },
};

function angle(degrees, letters, decimals) {
  const wrapped = letters === "EW" ? ((((degrees + 180) % 360) + 360) % 360) - 180 : degrees;
  const total = Number((Math.abs(wrapped) * 60).toFixed(decimals));
  const whole = String(Math.floor(total / 60)).padStart(letters === "NS" ? 2 : 3, "0");
  const minutes = (total % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${whole}°${minutes}'${letters[Number(wrapped < 0)]}`;
}

function pin(at, kind, text = "", options = {}) {
  const html = document.createElement("div");
  html.style.color = options.colour || "";
  html.append(document.createElement("i"));
  if (text) html.append(Object.assign(document.createElement("span"), { textContent: text }));
  const icon = L.divIcon({ html, className: `pin ${kind}`, iconSize: [26, 26] });
  return L.marker(at, { icon, keyboard: false, interactive: !!options.draggable, ...options });
}

const pair = (at) => [at.lat, at.lng];

export default {
  template: `
    <div @dragover.prevent="hovering = true" @dragleave="hovering = false" @drop.prevent="drop">
      <div ref="map" class="leaflet-host" :data-drawing="!!sketch"></div>
      <div class="readout">
        <div class="scale"><i :style="{ width: scale.pixels + 'px' }"></i>{{ scale.text }}</div>
        <div class="cursor">{{ cursor }}</div>
      </div>
      <div v-if="sketch" class="prompt">
        <span>{{ sketch.hint }} {{ sketch.length }}</span>
        <button v-if="sketch.kind !== 'point'" @click="undo">Undo</button>
        <button v-if="sketch.kind !== 'point'" class="main" @click="finish">Finish</button>
        <button @click="draw(null)">Cancel</button>
      </div>
      <div v-else-if="sending" class="prompt"><span>Reading {{ sending }}…</span></div>
      <div v-if="hovering" class="drop">Drop a GPS track, a forecast or a GeoTIFF</div>
      <input ref="file" type="file" multiple hidden @change="picked" />
    </div>`,
  props: ["resourcePath", "uploadUrl", "largestUpload", "center", "zoom", "options"],
  data: () => ({ cursor: "", scale: {}, sketch: null, hovering: false, sending: "" }),

  async mounted() {
    const href = `${this.resourcePath}/leaflet/leaflet.css`;
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
    await new Promise((onload) => document.head.append(Object.assign(link, { onload })));
    const options = { minZoom: 4, maxZoom: 20, zoomSnap: 0.25, doubleClickZoom: false };
    const map = (this.map = L.map(this.$refs.map, options).setView([0, 0], 9));
    map.attributionControl.setPrefix(false);
    for (const [name, z] of Object.entries(PANES)) map.createPane(name).style.zIndex = z;
    this.layers = {};
    this.canvases = { under: L.canvas({ pane: "under" }), land: L.canvas({ pane: "land" }) };
    map.on("moveend", this.viewChanged).on("dragstart zoomstart", () => (this.steered = true));
    map.on("mousemove click", ({ latlng }) => {
      this.cursor = `${angle(latlng.lat, "NS", 2)} ${angle(latlng.lng, "EW", 2)}`;
    });
    map.on("click", this.addPoint).on("dblclick", this.finish);
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.draw(null));
    new ResizeObserver(() => map.invalidateSize()).observe(this.$refs.map);
    while (!window.did_handshake) await new Promise((later) => setTimeout(later, 20));
    this.$emit("init");
  },

  methods: {
    put(name, layers) {
      const old = this.layers[name];
      this.layers[name] = L.layerGroup(layers).addTo(this.map);
      old?.remove();
    },

    fit(bounds) {
      this.map.fitBounds(L.latLngBounds(bounds).pad(0.14), { animate: false, maxZoom: 17 });
      this.steered = false;
    },

    // The map keeps the probability in view, and of a size to read, until the user pans or zooms it.
    follow(bounds, withContext) {
      const isSpeck = this.map.getBoundsZoom(withContext) > this.map.getZoom() + 3;
      const isShown = this.placed && this.map.getBounds().contains(bounds) && !isSpeck;
      if (!this.steered && !isShown) this.fit(withContext);
      this.placed = true;
    },

    viewChanged() {
      const seen = this.map.getBounds();
      const size = this.map.getSize();
      const [west, south, east, north] = seen.toBBoxString().split(",").map(Number);
      this.$emit("view", { window: [west, south, east, north], size: [size.x, size.y] });
      this.measure();
      const marks = [];
      const rule = (low, high, count, letters, ends, labelAt) => {
        const step = MINUTES.find((each) => each >= ((high - low) * 60) / count) ?? 600;
        for (let k = Math.ceil((low * 60) / step); k <= (high * 60) / step; k++) {
          const at = (k * step) / 60;
          const style = { color: "#66727f", weight: 1, opacity: 0.16, interactive: false };
          const text = angle(at, letters, step < 0.1 ? 2 : step < 1 ? 1 : 0);
          marks.push(L.polyline(ends(at), { ...style, pane: "grid" }));
          marks.push(pin(labelAt(at), `tick ${letters}`, text, { pane: "grid" }));
        }
      };
      rule(south, north, size.y / 130, "NS", (y) => [[y, west], [y, east]], (y) => [y, west]);
      rule(west, east, size.x / 150, "EW", (x) => [[south, x], [north, x]], (x) => [north, x]);
      this.put("grid", marks);
    },

    measure() {
      const y = this.map.getSize().y / 2;
      const ends = [0, 140].map((x) => this.map.containerPointToLatLng([x, y]));
      const metres = this.map.distance(...ends);
      const [unit, name] = this.lengthUnit(metres);
      const decade = 10 ** Math.floor(Math.log10(metres / unit));
      const length = decade * [5, 2, 1].find((step) => step * decade * unit <= metres);
      this.scale = { pixels: (140 * length * unit) / metres, text: `${length} ${name}` };
    },

    lengthUnit(metres) {
      return metres < NM ? [1, "m"] : this.ashore ? [1000, "km"] : [NM, "NM"];
    },

    ground({ coast, landOnTop, ashore, picture, bounds, tiles }) {
      this.ashore = ashore;
      this.measure();
      const land = { color: "#7d7866", weight: 0.8, fillColor: ashore ? "#f2f1e9" : "#e6e2d5" };
      const renderer = this.canvases[landOnTop && !picture && !tiles ? "land" : "under"];
      const fill = { fillOpacity: 1, smoothFactor: 0.5, interactive: false, renderer };
      this.put("coast", coast.length ? [L.polygon(coast, { ...land, ...fill })] : []);
      this.put("picture", picture ? [L.imageOverlay(picture, bounds, { pane: "base" })] : []);
      this.map.getPane("heat").style.setProperty("--shade", picture || tiles ? 0.65 : 0.85);
      if (this.tileUrl === tiles?.url) return;
      this.tileUrl = tiles?.url;
      const options = { attribution: tiles?.credit, maxNativeZoom: tiles?.deepest, maxZoom: 20 };
      this.put("tiles", tiles ? [L.tileLayer(tiles.url, options)] : []);
    },

    async probability(frame, label) {
      const turn = (this.turn = {});
      const picture = frame && Object.assign(new Image(), { src: frame.image });
      await picture?.decode(); // or the map would blink between frames
      if (turn !== this.turn) return;
      const edge = { color: INK, weight: 1.4, interactive: false, pane: "heat" };
      const dot = { stroke: false, fillColor: "#a1178c", fillOpacity: 1, interactive: false };
      const layers = frame && [
        L.imageOverlay(picture, frame.bounds, { pane: "heat", className: "heat", zIndex: 0 }),
        L.polyline(frame.regions[0], edge),
        L.polyline(frame.regions[1], { ...edge, dashArray: "6 4" }),
        ...frame.stranded.map(([y, x, radius]) => L.circleMarker([y, x], { ...dot, radius })),
        ...frame.stretches.map(([y, x, radius, words]) =>
          L.circleMarker([y, x], { ...dot, radius, fillOpacity: 0.45 }).bindTooltip(words, {
            permanent: true,
            direction: "bottom",
            offset: [0, radius - 6],
            className: "stretch",
          }),
        ),
      ];
      this.put("probability", layers || []);
      this.$refs.map.dataset.shows = label;
    },

    shapes(group, shapes) {
      this.put(group, shapes.flatMap(this.shape));
    },

    shape({ id, role, lines, closed, label, anchor, colour, movable, corners }) {
      const style = { ...STYLES[role], ...(colour && { color: colour }), interactive: false };
      const outline = (closed ? L.polygon : L.polyline)(lines, style);
      // A white edge keeps a pattern clear of the shading, whatever colours the reader sees.
      const edge = { ...style, color: "white", weight: 4, opacity: 0.75 };
      const casing = role === "plan" && L.polyline(lines, edge);
      const marker = anchor && pin(anchor, role, label, { draggable: movable, colour });
      const handles = (corners ? lines[0] : []).map((at) => pin(at, `corner ${role}`, "", { draggable: true }));
      const points = () => handles.map((handle) => pair(handle.getLatLng()));
      const report = () => this.$emit("moved", { id, to: pair(marker.getLatLng()), points: points() });
      for (const handle of handles) {
        handle.on("drag", () => outline.setLatLngs([points()])).on("dragend", report);
      }
      marker?.on("dragend", report).on("drag", ({ latlng }) => {
        const shift = ([y, x]) => [y + latlng.lat - anchor[0], x + latlng.lng - anchor[1]];
        for (const each of [outline, casing].filter(Boolean)) {
          each.setLatLngs(lines.map((line) => line.map(shift)));
        }
        handles.forEach((handle, k) => handle.setLatLng(shift(lines[0][k])));
      });
      return [casing, outline, ...handles, marker].filter(Boolean);
    },

    draw(kind, hint = "") {
      this.points = [];
      this.sketch = kind && { kind, hint, length: "" };
      this.put("sketch", []);
    },

    addPoint({ latlng, containerPoint }) {
      const last = this.points?.at(-1);
      const repeated = last && this.map.latLngToContainerPoint(last).distanceTo(containerPoint) < 4;
      if (!this.sketch || repeated) return;
      this.points.push(latlng);
      if (this.sketch.kind === "point") this.finish();
      else this.showSketch();
    },

    undo() {
      this.points.pop();
      this.showSketch();
    },

    showSketch() {
      const { points, sketch } = this;
      const style = { ...STYLES.draft, interactive: false };
      const outline = (sketch.kind === "area" ? L.polygon : L.polyline)(points, style);
      this.put("sketch", [outline, ...points.map((at) => pin(at, "corner"))]);
      const metres = points.slice(1).reduce((sum, at, k) => sum + at.distanceTo(points[k]), 0);
      const [unit, name] = this.lengthUnit(metres);
      const length = `${(metres / unit).toFixed(unit > 1 ? 1 : 0)} ${name} so far.`;
      sketch.length = sketch.kind === "line" && metres ? length : "";
    },

    finish() {
      if (!this.sketch || this.points.length < { point: 1, line: 2, area: 3 }[this.sketch.kind]) return;
      this.$emit("drawn", { points: this.points.map(pair) });
      this.draw(null);
    },

    choose(purpose) {
      this.purpose = purpose;
      this.$refs.file.click();
    },

    async picked({ target }) {
      await this.send([...target.files], this.purpose);
      target.value = "";
    },

    drop({ dataTransfer }) {
      this.hovering = false;
      this.send([...dataTransfer.files], "");
    },

    async send(files, purpose) {
      const tokens = [];
      try {
        for (const file of files) {
          const limit = `${file.name} is larger than the limit of ${this.largestUpload / 2 ** 20} MB`;
          if (file.size > this.largestUpload) throw new Error(limit);
          this.sending = file.name;
          const address = `${this.uploadUrl}?name=${encodeURIComponent(file.name)}`;
          const reply = await fetch(address, { method: "PUT", body: file });
          if (!reply.ok) throw new Error(await reply.text());
          tokens.push(await reply.text());
        }
        if (tokens.length) this.$emit("files", { purpose, tokens });
      } catch (error) {
        this.$emit("refused", { reason: error.message });
      }
      this.sending = "";
    },
  },
};
