"""Shani, Efroni, Rosenberg and Mannor, Optimistic Policy Optimization with Bandit Feedback."""
