"""The AWS deployment, as one CDK app: `python -m infra`."""
