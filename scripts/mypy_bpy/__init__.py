"""A mypy plugin that fits the fake-bpy-module stubs to Blender and to this add-on's registered properties."""
