"""Count, outline and identify ringed seals in trail-camera photos."""
