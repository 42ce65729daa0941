"""Carries out orders: hands each to its system, and runs moves, attack-moves and routes."""
