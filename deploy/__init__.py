"""Files that `edge deploy` installs."""
