"""Find files, archive them, and read their pixels and capture times."""
