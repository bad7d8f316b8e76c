"""Third analysis stage: ranked candidates from the catalogue."""
