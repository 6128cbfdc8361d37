# An invented drowning in an invented river.
format: 1
name: Swimmer missing below the bridge
timezone: Europe/Paris

object: person-in-water

scenarios:
  - name: Seen to go under
    position: 46 00.00N 002 00.00E
    sigma: 20 m
    time: 2026-07-11 14:30
    drowning:
      water_temperature: 21 C
      depth: {from: 2 m, to: 6 m}
      after: {from: 0 min, to: 10 min}
      chance: 80%

environment:
  water: river.geojson
  river:
    at: 46 00.00N 002 00.00E
    toward: 050
    speed: 0.5 m/s
  wind:
    speed: 4 kt
    from: 200

assets:
  - name: Rescue boat
    kind: small-boat
    speed: 8 kt
    start: 2026-07-11 15:10
    duration: 1 h
    start_at: 45 59.95N 001 59.90E
    sensor:
      sweep_width: 40 m
      looks: surface
  - name: Sonar boat
    kind: small-boat
    speed: 2.5 kt
    start: 2026-07-11 16:15
    duration: 45 min
    turn_time: 1 min
    start_at: 45 59.95N 001 59.90E
    sensor:
      side_scan: 20 m
      pod: 70%

evidence:
