"""The `rts` command. It is left out of the extension."""
