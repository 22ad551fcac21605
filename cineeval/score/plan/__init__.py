"""A brief's shot plan against the shots that were found."""
