"""The only stage with a network or a clock: verify, plan, call, read, resume."""
