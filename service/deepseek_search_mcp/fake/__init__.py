"""A stand-in for DeepSeek on loopback, for the demo, the self-test, the tests and the benchmark."""

API_KEY = "sk-mock-fixture-0123456789abcdef0123456789"
