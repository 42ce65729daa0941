"""Where feet stand: foot locking and stepping. It is presentation, and the game never reads it."""
