"""What every `--help` ends with."""


def example(arguments: str) -> str:
    return f"\b\nExample: deepseek-search-mcp {arguments}"  # \b keeps the line from being wrapped
