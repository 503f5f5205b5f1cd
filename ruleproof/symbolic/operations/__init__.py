"""What Python does with values of any kind: iteration, operators, attributes, construction and checks."""
