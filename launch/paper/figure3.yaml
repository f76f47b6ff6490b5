# Gong and Zhang, Figure 3: ten cliques of growing size. One hop makes G_r the same graph as G_c.
map: {file: clique-groups, groups: 10, size: 400}
sensor: {model: hops, hops: 1, p: 0.7}
rewards: {field: uniform, noise: gaussian, sigma: 0.1}
horizon: 10000
compare:
  controllers: [ucb-gg, ucb-ggmax]
  runs: 50
  sweep:
    map.size: [400, 500, 600, 700, 800, 900]
