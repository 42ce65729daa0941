"""Bakes a take to ordinary animation. Start at `bake`: `sampling` plays it, and `writers` makes the keys."""
