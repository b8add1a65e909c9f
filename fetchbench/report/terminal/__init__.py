"""Output for a terminal, within 100 columns."""
