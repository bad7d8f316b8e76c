"""First analysis stage: outlines, classes and counts."""
