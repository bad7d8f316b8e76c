"""Moves queued work between the store and the analysis stages."""
