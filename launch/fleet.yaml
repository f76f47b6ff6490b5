# Three cleaners share a warehouse for a working day, each from a dock of its own.
map: {file: warehouse}
robot:
  count: 3
  speed: 0.3 # metres a second
  battery: 90min
  recharge: 45min
  docks: [[1.0, 5.4], [39.0, 1.0], [24.2, 23.0]]
rewards: {dynamics: regrow, field: patches, per: 1h}
controller: {name: patrol}
begin: 2027-03-01 08:00
horizon: 8h
seed: 0
compare: {controllers: [sweep, patrol], runs: 3}
