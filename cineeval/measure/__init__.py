"""Measuring a video. Knows nothing of briefs, rubrics or models."""
