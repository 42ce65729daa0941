"""What the mouse does during a game: clicks, drags and edge panning."""
