"""Reads instanced scenery (Geometry Nodes, particles, collection instances) and gives it a part in the game.

A scatterer is an object that makes instances, and a source is an object that it instances. An entity is one
tree, rock or the like in the game, and may consist of several instances, its pieces.
"""
