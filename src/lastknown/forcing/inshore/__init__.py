"""Currents with no forecast: one river or tidal observation, spread over the water round it."""
