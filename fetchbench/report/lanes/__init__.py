"""The analysis of agent lanes in words and tables, the same in every format."""
