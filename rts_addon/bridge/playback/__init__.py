"""A running play or audition: the world, the proxies that show it, and picking. Start at `preview.py`."""
