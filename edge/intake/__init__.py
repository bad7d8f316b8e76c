"""Take a card from found to safe to wipe, and tell its station and its clock."""
