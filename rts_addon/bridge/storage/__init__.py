"""Converts between the add-on's stored properties and the core's records."""
