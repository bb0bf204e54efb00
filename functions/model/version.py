"""The release. It is a constant because reading package metadata is slow and every cache key needs it."""

VERSION = "0.1.0"
