"""Naming the species in field recordings with a trained model."""
