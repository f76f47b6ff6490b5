# A drone follows the traffic of an invented town, in which each district has its own rush hour.
# `tracker` is told nothing of that. After a day or two it leaves in time to meet each rush.
map: {file: town}
sensor: {model: radius, radius: 400, near: 0.95, far: 0.3} # metres
robot: {speed: 12, period: 15} # metres a second, and seconds
rewards: {dynamics: drift, field: daily, noise: gaussian, sigma: 0.1}
start: base
begin: 2027-03-01 00:00
horizon: 7d
seed: 0
compare: {controllers: [discounted-ucb, tracker], runs: 5}
