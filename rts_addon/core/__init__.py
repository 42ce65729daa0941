"""The game. It needs numpy and the standard library, and nothing else."""
