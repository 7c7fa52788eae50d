"""A small network that looks at each call closely, then pools the calls with attention."""
