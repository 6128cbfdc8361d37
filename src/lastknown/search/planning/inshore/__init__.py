"""Plans for narrow waters: ladders that bend with a channel and stop at its banks."""
