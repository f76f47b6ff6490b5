"""The built-in controllers, found through the `robot_gb.controllers` entry points."""
