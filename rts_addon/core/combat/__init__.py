"""Who attacks whom, what flies, and what a blow does."""
