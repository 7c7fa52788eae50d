"""Splits, the fit loop, and the experiments built from them."""
