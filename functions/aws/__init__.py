"""What the Lambda functions need from AWS: clients, secrets, logs, metrics and traces."""
