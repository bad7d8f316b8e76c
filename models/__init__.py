"""The default models. Installed as `edge.models`."""
