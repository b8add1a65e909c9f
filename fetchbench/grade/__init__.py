"""A run and a key to scores and evidence. Pure: no network, no clock and no model."""
