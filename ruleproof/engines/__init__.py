"""The engines. Each decides claims in its own way, and none imports another."""
