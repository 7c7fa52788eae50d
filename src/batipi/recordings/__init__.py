"""Audio files, their metadata, and the sources that a study draws them from."""
