"""Changes the user's scene for a play, and restores it afterwards. Start at `stage.py`."""
