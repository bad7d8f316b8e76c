"""Train the network that tells how a seal lies."""
