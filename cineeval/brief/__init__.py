"""Reading a brief: its modules, expectations and shot plan."""
