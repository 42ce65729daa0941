"""The demos. Their art is generated, so the extension ships no binary files. Start at `catalogue`."""
