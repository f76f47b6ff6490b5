"""G_c and its floor, its place on Earth, and the searches over it."""
