"""The first half of a bake: plays the take, and keeps what there is to see in arrays."""
