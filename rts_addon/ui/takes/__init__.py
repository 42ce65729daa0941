"""The operators and panels for takes, their orders, and scenario files."""
