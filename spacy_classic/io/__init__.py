"""Files: text, tables and the model container, and progress on long work."""
