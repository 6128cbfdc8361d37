# Format 1, frozen: every later release must open this.
format: 1
particles: 30000
object: person-in-water
environment:
  water: [39.99N 40.2W, 40.01N 40.2W, 40.01N 39.8W, 39.99N 39.8W]
  wind: {speed: 2 kt, from: 260}
  refloat: 6 h
  tide:
    at: 40N 40W
    flood: 090
    streams: {2026-03-01 05:00Z: slack, 2026-03-01 08:00Z: 1 kt flood, 2026-03-01 11:00Z: slack}
scenarios:
  - name: Fell in
    position: 40N 40W
    sigma: 50 m
    time: 2026-03-01 06:00Z
    drowning: {water_temperature: 12 C, depth: {from: 4 m, to: 9 m}, chance: 70%}
assets:
  - name: Divers
    kind: divers
    speed: 0.3 m/s
    start: 2026-03-01 08:00Z
    duration: 1 h
    sensor: {divers: 5 m}
evidence:
  - {area: [39.99N 40.01W, 40.01N 40.01W, 40.01N 39.97W, 39.99N 39.97W], pod: 50%, looks: surface, time: 2026-03-01 07:00Z}
