"""Shows what a play makes or changes besides units: projectiles, chunks, stumps, sites and scenery."""
