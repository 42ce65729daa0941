"""Set Up Scene: guesses a role for each untagged object in a level, and proposes the tags to the user."""
