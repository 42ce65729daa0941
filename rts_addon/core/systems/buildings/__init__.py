"""Buildings during play: placing, raising and losing them, and training units in them."""
