"""What each shot is like: its camera, light, colour, focus and composition."""
