"""Changes code in small ways, and finds the changes that no claim notices."""
