"""Floors that come as pixels or characters, and the grid that is laid over any floor."""
