"""Many runs at once: comparisons of controllers over seeds and settings."""
