"""The rules that find prompt injection."""
