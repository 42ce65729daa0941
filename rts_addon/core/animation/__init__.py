"""The animation state machines, which choose the clips that each unit shows and cross-fade between them."""
