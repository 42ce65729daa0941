"""Armies: many units that one tagged unit stands for."""
