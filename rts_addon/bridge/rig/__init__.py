"""What it takes to play actions on any rig: their curves, its channels, and measures of both."""
