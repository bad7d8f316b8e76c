"""The `edge train` and `edge export` commands. They import PyTorch only once they run."""
