"""Units that come into play after its start: their rows, their ids and their places."""
