"""Back up, verify, restore and merge data folders."""
