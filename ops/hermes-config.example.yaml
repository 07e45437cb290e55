# Merge into a Hermes profile's config.yaml. It sets no model, so the profile's stays as it is.
# Each profile has a token of its own, in the .env beside that file: MCP_DEEPSEEK_TOKEN=...
# Never put the DeepSeek API key there. If one Hermes process serves several profiles, give the server
# another name in each, as `client-config hermes` does.
mcp_servers:
  deepseek:
    url: "https://mcp.example.com/deepseek"
    headers:
      Authorization: "Bearer ${MCP_DEEPSEEK_TOKEN}"
    timeout: 90
    connect_timeout: 30
    supports_parallel_tool_calls: true
    sampling: {enabled: false}
    elicitation: {enabled: false}
    tools: {include: [search, fetch], resources: false, prompts: false}
