"""Each reward model as a robot knows it: its belief, its score and its words."""
