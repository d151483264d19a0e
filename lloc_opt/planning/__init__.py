"""Plan an experiment: how many trials to run, and which."""
