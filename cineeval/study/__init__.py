"""Work over many videos or raters."""
