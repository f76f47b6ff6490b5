"""The names of the files in a run's folder, which no output may replace."""

SUMMARY, ROUTE, PICTURE = "run.json", "route.csv", "route.png"
WORLD, RECORD = "world.npz.zst", "record.bin"
