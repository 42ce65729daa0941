"""Research topics, as data, and each team's way through them."""
