"""The start of every key name. Changing the format version needs a tested migration."""

KEY_FORMAT = "v1"


def key_base(prefix: str, hash_tag: str) -> str:
    return f"{prefix}:{KEY_FORMAT}:{{{hash_tag}}}:"
