"""A whole study from one file: its plan, its steps, and the running of those that are due."""
