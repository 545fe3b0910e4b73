"""The rules that find secrets."""
