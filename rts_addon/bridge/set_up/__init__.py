"""Set Up Scene: what the untagged things in a level probably are."""
