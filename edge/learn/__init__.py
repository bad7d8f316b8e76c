"""Refit the judge's last step to a lab's corrections. It knows nothing of SQLite."""
