"""The one pool of worker processes, which run a spec's code so that it can be killed."""
