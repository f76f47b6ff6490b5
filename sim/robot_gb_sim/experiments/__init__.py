"""Many runs at once: comparisons over seeds and settings, and checks of plug-ins."""
