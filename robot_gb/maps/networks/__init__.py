"""Maps that come as nodes and edges."""
