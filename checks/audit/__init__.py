"""A proof link by link, at each link's worst case or on a given instance."""
