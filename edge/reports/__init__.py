"""The survey's results in the formats that other programs read."""
