"""What authors import, and the verdicts that every other floor speaks in."""
