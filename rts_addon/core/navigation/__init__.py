"""Where units can walk, and the way from here to there."""
