# A cleaner works in a warehouse each night for a fortnight, while dirt falls all day.
map: {file: warehouse}
robot:
  speed: 0.3 # metres a second
  battery: 90min
  recharge: 3h
  dock: [1.0, 5.4] # in the workshop
  shift: 22:00-06:00
rewards: {dynamics: regrow, field: patches, per: 1h}
controller: {name: patrol}
begin: 2027-03-01 22:00
horizon: 14d
seed: 0
compare: {controllers: [sweep, patrol], runs: 3}
