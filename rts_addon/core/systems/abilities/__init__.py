"""The ability system, which lets units use abilities such as Teleport and Heal Area."""
