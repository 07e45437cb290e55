"""Real clients, through nginx. ops/test-clients installs them and runs these; ops/test leaves them out."""
