"""The scene of Add Demo. Its art is generated, so the extension ships no binary files."""
