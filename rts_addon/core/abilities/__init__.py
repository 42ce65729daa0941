"""Abilities, as data, and the units that use them."""
