"""The basics that every other folder uses: array types, the tick, 2D geometry, errors, events and JSON."""
