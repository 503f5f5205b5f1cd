"""Old failures that a project has recorded, so that only new ones fail a run."""
