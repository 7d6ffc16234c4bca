"""The plain values that the steps hand to one another."""
