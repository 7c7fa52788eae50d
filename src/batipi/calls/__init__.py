"""Finding calls, and reading, writing and reviewing their labels."""
