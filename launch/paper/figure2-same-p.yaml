# Gong and Zhang, Figure 2, read another way: every edge of G_r has the same chance, p*.
map: {file: random, size: 100, density: 0.5}
sensor: {model: random, density: 0.5, p: 0.5}
rewards: {field: uniform, noise: gaussian, sigma: 0.1}
horizon: 10000
compare:
  controllers: [ucb-gg, ucb-ggmax, lp-gg]
  runs: 200
  sweep:
    sensor.p: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
