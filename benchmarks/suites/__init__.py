"""One module for each task. Its functions under `@table` are found by the command."""
