"""Train and convert the instance segmenter."""
