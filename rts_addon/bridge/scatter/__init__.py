"""Trees, rocks and grass that Geometry Nodes, particles or other instancing have scattered."""
