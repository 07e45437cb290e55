"""The real Dockerfile, built by buildah. ops/test-image makes the base and runs these; ops/test leaves them out."""
