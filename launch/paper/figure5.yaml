# Gong and Zhang, Figure 5: a drone over 300 connected junctions of California's roads.
# Run `robot-gb fetch roadNet-CA` first, or give map.file:=PATH.
map: {file: roadNet-CA, keep: 300}
sensor: {model: hops, hops: 1, p: 0.7}
rewards: {field: uniform, noise: gaussian, sigma: 0.1}
horizon: 100000
compare:
  controllers: [ucb-gg, ucb-ggmax, lp-gg, local-ucb, q-learning]
  runs: 50
