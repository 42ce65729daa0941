"""The operators and the panel that bake a take."""
