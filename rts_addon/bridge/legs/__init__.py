"""Foot IK: finds the legs of a rig, and bends them so that its feet are where `core/legs` plants them."""
