"""Erasing text from everywhere that a vault keeps it, and from its remote.

`targets` turns a request into a tombstone, which holds only hashes. Every later step works from
tombstones, so another clone can repeat the purge and arrive at the same commits.
"""
