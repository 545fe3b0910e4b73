"""Finding and reading the transcripts that hosts write."""
