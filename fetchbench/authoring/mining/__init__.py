"""Drafting questions from agents' transcripts, without the secrets that they may hold."""
