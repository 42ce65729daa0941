"""What the property groups share: property helpers, search callbacks and the entries of small lists."""
