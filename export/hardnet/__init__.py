"""Train and convert the patch descriptor."""
