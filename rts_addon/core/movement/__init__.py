"""How units walk: groups, formations, steering, separation and facing."""
