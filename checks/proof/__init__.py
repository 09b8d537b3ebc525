"""Proofs for all values at one size, by SymPy and Z3."""
