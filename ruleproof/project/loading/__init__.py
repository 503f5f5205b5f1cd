"""From a target to its modules, loaded under the monitor at some constants."""
