"""The scenario: plain, validated data that holds all that decides a play. Start at `scenario.py`."""
