"""A running game or audition: its world, the proxies that show it, and picking. Start at `preview.py`."""
