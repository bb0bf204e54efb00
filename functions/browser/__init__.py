"""Chromium: a render job in, a snapshot out. Nothing here knows of the cache or the extractor."""
