"""The combat systems: choosing targets, attacking, projectiles, and what a hit does to its victim."""
