"""Changes to a pose after its clips are blended: forward kinematics, and offsets of single joints."""
