"""Writing and reading the folder that a run leaves."""
