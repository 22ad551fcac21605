"""Rubrics as data: the schema, the loader and the built-in files."""
