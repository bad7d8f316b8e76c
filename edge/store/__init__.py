"""The SQLite database. All SQL is here."""
