"""Programs that run in the peers' Python. Each takes its arguments from the command line and prints JSON."""
