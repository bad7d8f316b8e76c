"""Outlines drawn by people or models, as training and evaluation read them."""
