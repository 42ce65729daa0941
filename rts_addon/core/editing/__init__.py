"""Edits of a level during play, as patches that a take stores and a replay applies."""
