"""The commands that both the shell and Pi run, and what either needs to declare its own.

This is front-end code: it only translates, and calls nothing below `api`.
"""
