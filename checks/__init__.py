"""What attacks a claim."""
