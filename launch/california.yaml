# A car looks for the busiest spot of California. The towns are real; the highways are schematic.
map: {file: california}
sensor: {model: radius, radius: 60000, near: 0.95, far: 0.3}  # metres
rewards: {field: hotspots, noise: gaussian, sigma: 0.1}
start: sacramento
horizon: 100000
seed: 0
