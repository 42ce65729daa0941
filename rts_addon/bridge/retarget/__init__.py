"""Retargeting: makes an action for one skeleton out of a clip that was made for another."""
