"""The running session, and what clicks and buttons do in it. Start at `session.py`."""
