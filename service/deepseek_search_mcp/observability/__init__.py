"""The log and the metrics. Nothing that a caller or DeepSeek wrote may appear in them."""
