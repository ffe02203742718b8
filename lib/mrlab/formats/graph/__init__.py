"""Reads edge lists and adjacency lists."""
