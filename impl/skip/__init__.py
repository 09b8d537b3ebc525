"""The skip-update algorithm of Musavi and Ornik."""
