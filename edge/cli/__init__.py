"""The `edge` command. Commands parse options and print; the work is done elsewhere."""
