# Format 1, frozen: every later release must open this.
format: 1
particles: 30000
lost: {life-raft: 4, person-in-lifejacket: 2}
incident: {phase: distress, description: A trawler, control_frequency: 2182 kHz}
survival: {life-raft: 3 d, person-in-lifejacket: {water_temperature: 16 C}}
environment: {current: {speed: 0.2 kt, toward: 080}, wind: {speed: 6 kt, from: 260}}
scenarios:
  - {name: Mayday, position: 40N 40W, sigma: 4 NM, time: 2026-03-01 14:00Z}
assets:
  - name: Helo
    kind: helicopter
    speed: 90 kt
    turn_rate: 3
    climb_rate: 4 m/s
    descent_rate: 4 m/s
    start: 2026-03-01 20:00Z
    duration: 1 h
    sensor:
      visual: helicopter
      visibility: 10 NM
      at_night: {goggles: lit, visibility: 10 NM, seas: 2 ft, cloud: 20%}
    own_search:
      - {pattern: parallel, start_point: 39.95N 40W, heading: 090, legs: 7, leg_length: 8 NM, track_spacing: 1 NM, first_turn: left, drift: {speed: 0.3 kt, toward: 080}}
      - {pattern: free, waypoints: [40.1N 39.8W, 40.1N 40W]}
evidence:
  - {pattern: expanding-square, start_point: 40N 40W, heading: 000, legs: 8, track_spacing: 1 NM, speed: 20 kt, done: 80%, time: 2026-03-01 15:00Z, sensor: {infrared: flir, seas: 1 ft}}
  - {pattern: sector, start_point: 40.1N 40W, heading: 000, legs: 9, leg_length: 2 NM, speed: 20 kt, time: 2026-03-01 16:00Z, sensor: {radar: ship, seas: 1 ft, reflector: yes}}
  - {pattern: track-line, start_point: 39.9N 40W, heading: 090, legs: 1, leg_length: 5 NM, speed: 20 kt, time: 2026-03-01 17:00Z, sensor: {homing: 1 NM, carried_by: life-raft}}
  - {pattern: track-line, start_point: 39.9N 40.1W, heading: 000, legs: 1, leg_length: 5 NM, speed: 20 kt, time: 2026-03-01 18:00Z, sensor: {signal: smoke, seen_from: vessel, visibility: 5 NM, carried_by: life-raft}}
  - {pattern: track-line, start_point: 40N 40W, heading: 000, legs: 1, leg_length: 1 NM, speed: 60 kt, time: 2026-03-01 18:30Z, sensor: {over_land: person, cover: open, visibility: 5 km, altitude: 500 ft}}
  - {sighting: 40N 39.9W, of: life-raft, sigma: 2 NM, credibility: 30%, time: 2026-03-01 19:00Z}
  - {found: 40N 39.95W, object: person-in-lifejacket, people: 1, sigma: 200 m, credibility: 100%, time: 2026-03-01 19:00Z}
