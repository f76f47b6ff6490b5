# Gong and Zhang, Figure 6: recommendations among 1,500 connected Amazon products.
# Run `robot-gb fetch amazon0302` first, or give map.file:=PATH.
map: {file: amazon0302, keep: 1500}
sensor: {model: hops, hops: 1, p: 0.7}
rewards: {field: uniform, noise: gaussian, sigma: 0.1}
horizon: 100000
compare:
  controllers: [ucb-gg, ucb-ggmax, lp-gg, local-ucb, q-learning]
  runs: 50
