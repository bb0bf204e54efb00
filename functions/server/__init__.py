"""The HTTP API and the MCP tool."""
