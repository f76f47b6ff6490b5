# A robot keeps a furnished flat clean. Dirt comes back, nine tenths of it in four patches,
# which move halfway through. `patrol` is not told where they are.
map: {file: house}
rewards: {dynamics: regrow, field: patches, changes: [68000]}
controller: {name: patrol}
horizon: 136000 # about 200 laps of the flat
seed: 0
compare: {controllers: [sweep, patrol], runs: 5}
