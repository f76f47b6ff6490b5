"""The simulator, and a run in progress."""
