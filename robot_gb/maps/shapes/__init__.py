"""Files of points, lines and polygons, which may hold a plan, roads or keep-out zones."""
