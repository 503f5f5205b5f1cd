"""Plans the work, runs it in worker processes, and replays every counterexample."""
