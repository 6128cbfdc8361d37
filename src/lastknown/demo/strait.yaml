# An invented case in a real strait. The tide is NOAA's, and the wind is made up.
format: 1
name: Kayaker in the water, Tacoma Narrows
timezone: America/Los_Angeles

object: person-in-lifejacket

scenarios:
  - name: Call from the bridge
    position: 47 16.1N 122 33.0W
    sigma: 150 m
    time: 2026-06-09 13:00

environment:
  tide: nearest
  wind:
    speed: 10 kt
    from: 210

assets:
  - name: Lifeboat
    kind: small-boat
    speed: 15 kt
    start: 2026-06-09 13:25
    duration: 1 h
    start_at: 47 17.9N 122 33.0W
    sensor:
      visual: small-boat
      visibility: 5 NM

evidence:
