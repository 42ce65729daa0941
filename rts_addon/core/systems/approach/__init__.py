"""Walks units up to a site or another unit, and spreads them round it."""
