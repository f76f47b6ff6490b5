# Gong and Zhang, Figure 1: five controllers on a line, with this family as G_r.
map: {file: line, size: 20}
sensor: {model: perfect, p: 0.7}
rewards: {field: uniform, noise: gaussian, sigma: 0.1}
horizon: 10000
compare:
  controllers: [ucb-gg, ucb-ggmax, lp-gg, local-ucb, q-learning]
  runs: 50
