"""Reads a tagged scene into a scenario: `scene_scan.py` finds and measures, `scenario_builder.py` builds."""
