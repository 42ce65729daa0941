"""Job types, the planner that chains them, and the units that carry the plans out."""
