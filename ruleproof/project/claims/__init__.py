"""The claims that a module makes: contracts, theorems, machines and planted faults."""
