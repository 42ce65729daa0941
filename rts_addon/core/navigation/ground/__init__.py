"""The ground: turns a scenario's terrain into floors, heights, speeds and walls. Start at `ground.py`."""
