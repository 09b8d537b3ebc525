"""Models and reference algorithms. Nothing here knows a claim."""
