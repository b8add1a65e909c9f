"""An agent's stored exchanges to a Trajectory: a file to each format that agents speak."""
