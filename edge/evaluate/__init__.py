"""Scores by the protocols of the SealID paper and the Ladoga thesis."""
