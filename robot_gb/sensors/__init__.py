"""From a sensor's settings to G_r and P."""
