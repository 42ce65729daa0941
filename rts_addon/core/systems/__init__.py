"""The game systems, which `game.py` runs in each tick: orders, jobs, combat, abilities and research."""
