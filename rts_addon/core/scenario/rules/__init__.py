"""The rules as a scenario declares them: job types, skills, abilities, effects and research."""
