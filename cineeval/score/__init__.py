"""Scoring: exact arithmetic on measurements, expectations and the judge's answers."""
