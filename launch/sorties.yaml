# A drone looks for the busiest junction of an invented town, and learns from flight to flight.
# It keeps to the streets, and comes back to its base for a fresh battery.
map: {file: town}
sensor: {model: radius, radius: 400, near: 0.95, far: 0.3} # metres
robot:
  speed: 12 # metres a second
  battery: 25min
  dock: base
rewards: {field: hotspots, noise: gaussian, sigma: 0.1}
begin: 2027-03-01 08:00
horizon: 12h
seed: 0
