"""One module per command. Each imports its heavy parts late, so that `--help` is quick."""
