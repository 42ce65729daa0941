"""A unit type's state machines as nodes and links, for Blender's Node Editor.

A unit type is a node tree, so its graph is stored in the same data-block as its lists of states and
transitions, and is undone, saved, appended, linked and duplicated with them. The lists are the data. The
graph holds nothing of its own but where its nodes lie.
"""
