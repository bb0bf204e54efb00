"""The client of a `web-fetch-server` or of the AWS deployment, behind `--remote`."""
