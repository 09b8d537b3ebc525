"""The search for a violation. It runs in floats, and only proposes."""
