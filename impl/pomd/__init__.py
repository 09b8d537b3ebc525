"""The POMD algorithms of Shani, Efroni, Rosenberg and Mannor."""
