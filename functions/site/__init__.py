"""Whole sites: a map of their pages, and a crawl."""
