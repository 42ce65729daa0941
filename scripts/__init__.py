"""What `run.py` is made of. None of it is part of the extension or the package."""
