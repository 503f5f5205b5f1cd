"""Walking through machines, counterexamples and results. All but `service` run in a worker."""
