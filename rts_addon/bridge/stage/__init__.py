"""What a play does to the user's scene, and how that is taken back. Start at `stage.py`."""
