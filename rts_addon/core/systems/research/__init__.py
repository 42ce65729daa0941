"""The research system, which tracks each team's way through the tech tree."""
