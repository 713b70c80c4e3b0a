"""The fork server, and the confinement of the workers that it forks."""
