"""What a worker does with one task: asks the engines, and turns their findings into results."""
