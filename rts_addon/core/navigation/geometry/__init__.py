"""The level as walls and a heightfield, with the exact queries and the rasterization that go with them."""
