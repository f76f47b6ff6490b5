"""One HTML page for a run or a comparison, which needs no network and no Python."""
