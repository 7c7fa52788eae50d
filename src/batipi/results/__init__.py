"""Scores, statistics, figures and the report, all derived from predictions."""
