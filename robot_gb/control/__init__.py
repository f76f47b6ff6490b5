"""The controller contract, and the node that runs a controller."""
