"""What a season adds up to: events, effort and capture histories."""
