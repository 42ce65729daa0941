"""Plays actions on any rig: it binds their curves, samples them into pose tables and measures the result."""
