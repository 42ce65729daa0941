"""The operators and panels for a scene's rules, presets and settings."""
