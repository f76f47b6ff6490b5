# Gong and Zhang, Figure 4: regret against D, which grows with the cost of a move.
map: {file: line, size: 50}
sensor: {model: complete, p: 0.7}
rewards: {field: uniform, noise: gaussian, sigma: 0.1}
horizon: 5000
compare:
  controllers: [ucb-gg, ucb-ggmax, lp-gg]
  runs: 50
  sweep:
    switching.per_move: [0, 0.5, 1, 2, 3, 4, 5]
