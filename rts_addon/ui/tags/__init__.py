"""The operators and panels that tag objects and collections, and edit unit types and armies."""
