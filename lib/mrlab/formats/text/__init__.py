"""Reads documents, and finds their terms."""
