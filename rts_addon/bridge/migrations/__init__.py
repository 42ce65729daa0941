"""Brings the data of a file that an earlier release saved up to date, when the file is loaded."""
