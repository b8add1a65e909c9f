"""Read and write the user's files: text, TOML, validation, variables and secrets."""
