"""What no controller may see: the true means, and each reward model's draws."""
