"""What all of the interface shares: base classes, registration, preferences and viewport access."""
