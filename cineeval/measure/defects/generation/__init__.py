"""The ways in which generators fail, as against cameras and codecs."""
