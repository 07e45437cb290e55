# ops/demo lays this over a copy of compose.yaml. Each container that calls DeepSeek runs the fake on its own loopback.
services:
  app:
    build: {context: ../..}
    entrypoint: &beside-fake [python, -m, deepseek_search_mcp.fake, --demo, deepseek-search-mcp]
    command: [serve]
    restart: "no"
  ctl: {entrypoint: *beside-fake}
  nginx: {restart: "no"}
  redis: {restart: "no"}
