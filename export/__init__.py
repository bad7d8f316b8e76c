"""Everything that needs PyTorch. Installed as `edge_export`."""
