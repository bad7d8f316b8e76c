"""Model folders: their manifests, and running them in onnxruntime."""
