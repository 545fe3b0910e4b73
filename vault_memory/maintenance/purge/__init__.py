"""Erasing text from everywhere that a vault keeps it, and from its remote.

`targets` turns a request into a tombstone, which is hashes alone. Everything after that works from
tombstones, so another clone can repeat the erasure and arrive at the very same commits.
"""
