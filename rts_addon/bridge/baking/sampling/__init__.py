"""The first half of a bake: plays the take, and records everything visible in arrays."""
