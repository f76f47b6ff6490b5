# A robot looks for the dirtiest spot of a furnished flat.
# The grid has 0.4 m cells, the robot a radius of 0.15 m, and the sensor a reach of three cells.
map: {file: house}
rewards: {field: hotspots, noise: gaussian, sigma: 0.1}
horizon: 100000
seed: 0
