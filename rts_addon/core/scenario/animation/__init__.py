"""A unit type's animation as a scenario declares it: its states, transitions and clips."""
