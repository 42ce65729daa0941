"""The job system: units that harvest, build, repair and escort, and the sites at which they work."""
