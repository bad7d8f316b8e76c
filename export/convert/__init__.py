"""Turn a trained model into a model folder, and prove that it gives the same answers."""
