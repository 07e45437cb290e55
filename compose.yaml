# Run ops/setup first. Settings go in .env; docs/deployment.md has the rest.
name: deepseek-search-mcp

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-build: &build
  context: .
  args:
    PYTHON_IMAGE: ${PYTHON_IMAGE:-python:3.12-slim}
    PIP_INDEX_URL: ${PIP_INDEX_URL:-}
    PIP_TRUSTED_HOST: ${PIP_TRUSTED_HOST:-}

x-app: &app
  <<: *hardened
  image: &image ${APP_IMAGE:-deepseek-search-mcp:local}
  user: "65532:65532"
  mem_limit: 512m
  env_file: [{path: .env, required: false}]
  environment:
    MCP_BIND: 0.0.0.0:8080
    MCP_PATH: /deepseek
    DEEPSEEK_API_KEY_FILE: /secrets/deepseek_api_key
    MCP_TOKENS_FILE: /secrets/mcp_tokens.json
    REDIS_URL_FILE: /secrets/redis_url
    MCP_CACHE_REDIS_URL_FILE: /secrets/cache_redis_url
    MCP_METRICS_TOKEN_FILE: /secrets/metrics_token
  networks: [front, store]

x-server: &server
  <<: *app
  # The folder, because a file mounted by itself would not show an atomic replacement.
  volumes: [{type: bind, source: ./secrets, target: /secrets, read_only: true, bind: {create_host_path: false}}]
  stop_grace_period: 65s  # a call's deadline is under nginx's 60 s
  healthcheck:
    test:
      - CMD
      - python
      - -ISc
      - "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"
    interval: 5s
    timeout: 5s
    retries: 6
    start_period: 20s

x-tool: &tool
  profiles: [tools]
  pull_policy: never
  restart: "no"
  healthcheck: {disable: true}

x-nginx: &nginx
  <<: *hardened
  image: ${NGINX_IMAGE:-nginx:1.30-alpine}
  user: "101:101"
  mem_limit: 128m
  # The location file logs to a file, as a host's nginx would. Here that file is the container's output.
  entrypoint: [sh, -c, 'ln -sf /dev/stdout /var/log/nginx/deepseek.log && exec nginx -e stderr -c "/conf/$$0"']
  volumes: ["./nginx:/conf:ro"]
  # Each tmpfs names its owner, because runc before 1.1.8 replaces `mode` with that of the folder in the image.
  tmpfs: ["/tmp:size=16m,uid=101", "/var/log/nginx:size=1m,uid=101"]
  networks: [front]
  depends_on: [app]
  stop_signal: SIGQUIT
  stop_grace_period: 65s
  healthcheck:
    test:
      - CMD-SHELL  # nginx/stack.conf says what the file is for.
      - "touch /tmp/started; wget -Y off -qO /dev/null http://127.0.0.1:8081/ || curl -fso /dev/null http://127.0.0.1:8081/"
    interval: 5s
    timeout: 5s

x-redis: &redis
  <<: *hardened
  image: ${REDIS_IMAGE:-redis:7.4-alpine}
  user: "999:999"      # the image's own user, who owns /data
  group_add: ["65532"]  # to read the one secret that is mounted
  mem_limit: 384m
  working_dir: /data
  entrypoint: [sh, /conf/start]
  networks: [store]
  healthcheck:
    test: [CMD-SHELL, "redis-cli ping 2>&1 | grep -qE 'NOAUTH|PONG'"]
    interval: 5s
    timeout: 5s

services:
  nginx:
    <<: *nginx
    command: [stack.conf]
    ports: ["127.0.0.1:${STACK_PORT:-18082}:8080"]

  app:
    <<: *server
    build: *build
    scale: ${APP_REPLICAS:-1}
    depends_on: [redis]
    # nginx looks up this long name, because another container on one of its networks could be called `app`.
    networks: {front: {aliases: [deepseek-search-mcp-app]}, store: {}}

  redis:
    <<: *redis
    command: [/conf/limits.conf, /redis_url]
    volumes:
      - ./redis:/conf:ro
      - redis-data:/data
      - {type: bind, source: ./secrets/redis_url, target: /redis_url, read_only: true, bind: {create_host_path: false}}

  # One container if MCP_CACHE_SECONDS has a value in .env. Compose cannot compare values, so 0 also starts it.
  cache:
    <<: *redis
    scale: 0${MCP_CACHE_SECONDS:+1}
    command: [/conf/cache.conf, /redis_url]
    tmpfs: ["/data:size=1m,uid=999"]
    volumes:
      - ./redis:/conf:ro
      - {type: bind, source: ./secrets/cache_redis_url, target: /redis_url, read_only: true, bind: {create_host_path: false}}

  # COMPOSE_PROFILES=monitor in .env
  monitor:
    <<: *nginx
    profiles: [monitor]
    command: [monitor.conf]
    ports: ["127.0.0.1:${MONITOR_PORT:-18083}:8080"]

  # COMPOSE_PROFILES=edge in .env: for a proxy that runs in a container. Compose publishes a service's name on each of
  # its networks, so this is the only service on `edge`, and its name cannot be taken for one of that proxy's sites.
  deepseek-search-mcp:
    <<: *nginx
    profiles: [edge]
    command: [stack.conf]
    networks: [front, edge]

  # For ops/restart: it takes the calls while `app` is replaced.
  standby:
    <<: *server
    profiles: [tools]
    pull_policy: never
    restart: "no"
    networks: {front: {aliases: [deepseek-search-mcp-standby]}, store: {}}

  # For ops/ctl: the only container that can write the secrets.
  ctl:
    <<: [*tool, *app]
    volumes: [{type: bind, source: ./secrets, target: /secrets, bind: {create_host_path: false}}]

  # For ops/ctl doctor --url and usage --url: it sees the deployment as a client on this host does.
  outside:
    <<: [*tool, *hardened]
    image: *image
    user: "65532:65532"
    mem_limit: 256m
    environment:
      MCP_TAVILY_API: ${MCP_TAVILY_API:-}
      MCP_SEARXNG_API: ${MCP_SEARXNG_API:-}
      MCP_USAGE_API: ${MCP_USAGE_API:-}
    network_mode: host

  # docker compose --profile test run --rm --build test
  test:
    <<: *hardened
    profiles: [test]
    build: {<<: *build, target: test}
    user: "65532:65532"
    mem_limit: 2g
    restart: "no"
    init: true
    tmpfs: ["/tmp:uid=65532"]
    environment: {TEST_REDIS_URL: "redis://test-redis:6379/0"}
    networks: [test]
    depends_on: {test-redis: {condition: service_healthy}}

  test-redis:
    <<: *redis
    profiles: [test]
    restart: "no"
    entrypoint: [redis-server, /conf/limits.conf, --protected-mode, "no"]
    tmpfs: ["/data:uid=999"]
    volumes: ["./redis:/conf:ro"]
    networks: [test]

networks:
  front: {}
  store: {internal: true}
  edge: {internal: true}
  test: {internal: true}

volumes:
  redis-data: {}
