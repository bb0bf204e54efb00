"""The one way out to the web: URLs, the address guard, connections, downloads and llms.txt."""
