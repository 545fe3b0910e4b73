"""What every other package builds on: errors, text, paths, files, locks and processes."""
