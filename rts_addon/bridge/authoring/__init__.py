"""What sets a scene up: tagging, Auto Wire, presets and Set Up Scene."""
