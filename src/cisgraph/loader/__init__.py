"""Files to checked tables (`files`), and tables to the graph (`graph`)."""
