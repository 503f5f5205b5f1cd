"""Plans the work, spends each claim's budget in worker processes, replays counterexamples, and judges."""
