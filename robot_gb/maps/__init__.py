"""From a map file to G_c."""
