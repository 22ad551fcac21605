"""F1 and F2: finding the shots, and the transitions between them."""
