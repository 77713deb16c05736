"""What a request may say: its models, limits and names, and the job that pays for it."""
