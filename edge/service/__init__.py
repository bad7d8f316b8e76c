"""`edge watch`: the main job, unattended."""
