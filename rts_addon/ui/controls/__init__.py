"""The modal operator that runs a play, and the operators and panels that start, steer and inspect it."""
