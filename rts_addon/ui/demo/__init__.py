"""The operators, the panel and the hints of the demos."""
