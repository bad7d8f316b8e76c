"""Synthetic ringed seals and shores, for the demo, tests and training."""
