"""`rts listen`: speech to lines of text. Only this package imports the `voice` extra, and only when run."""
