"""Photo and video files: their kinds, pixels, masks and capture times."""
