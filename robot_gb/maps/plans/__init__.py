"""Floors that come as outlines."""
