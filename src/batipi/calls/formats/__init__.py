"""Label formats. Each module turns one kind of file into marks."""
