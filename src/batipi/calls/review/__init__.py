"""Correcting the detector: in Audacity, or through exported files."""
