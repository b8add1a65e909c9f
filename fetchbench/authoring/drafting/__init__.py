"""Drafting verified questions from a site, from feeds, or from queries that agents really sent."""
