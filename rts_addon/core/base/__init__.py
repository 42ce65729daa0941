"""What every other folder builds on: array types, the tick, 2D geometry, errors, events and JSON."""
