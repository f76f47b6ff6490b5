"""What knows the true rewards: fields, the simulator, the viewer and experiments."""
