"""Faults of the picture and the sound, found on every frame and sample."""
