"""Writing GitHub-flavoured Markdown in which a page's text stays text."""
