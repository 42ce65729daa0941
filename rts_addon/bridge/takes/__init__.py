"""Takes: the timed orders and edits of a play, as a scene stores them. Start at `takes.py`."""
