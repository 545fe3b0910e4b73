"""Selesai and Pi: the process behind the extension in hooks/pi."""
