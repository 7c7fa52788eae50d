"""Classifiers: those that a study trains, and the pretrained baselines."""
