"""Local steering: each unit's velocity and heading for a tick, collision response, and arrival."""
