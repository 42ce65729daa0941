"""Brings the data that an earlier release saved up to date, so that no other code has to know about it.

Old data arrives when a file is opened, when something is appended or linked, and when the add-on is enabled
with a file open. Each migration therefore goes by the data itself and not by a version number, and does
nothing the second time. Linked data is migrated in memory, each time that it is read.
"""
