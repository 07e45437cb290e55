"""Settings and profiles: the environment and the secret files."""
