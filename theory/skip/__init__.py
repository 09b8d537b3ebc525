"""Musavi and Ornik, Dynamic Regret in Time-varying MDPs with Intermittent Information."""
