"""What all parts of movement share: per-unit state, settings, vector arithmetic and the broad phase."""
