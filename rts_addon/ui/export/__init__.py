"""The operators and the panel that export to game engines."""
