"""Conditions: plan a segment's new timeline, then render it."""
