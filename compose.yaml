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

x-app: &app
  <<: *hardened
  image: deepseek-search-mcp:0.1.0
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

x-tool: &tool
  profiles: [tools]
  pull_policy: never
  restart: "no"
  healthcheck: {disable: true}

x-nginx: &nginx
  <<: *hardened
  image: ${NGINX_IMAGE:-nginx:1.28-alpine}
  user: "101:101"
  mem_limit: 128m
  # The location file logs to a file, as a host's nginx would. Here that file is the container's output.
  entrypoint: [sh, -c, 'ln -sf /dev/stdout /var/log/nginx/deepseek.log && exec nginx -e stderr -c "/conf/$$0"']
  volumes: ["./nginx:/conf:ro"]
  tmpfs: ["/tmp:size=16m,mode=1777", "/var/log/nginx:size=1m,mode=1777"]
  networks: [front]
  depends_on: [app]
  healthcheck:
    test: [CMD-SHELL, "wget -Y off -qO /dev/null http://127.0.0.1:8081/ || curl -fso /dev/null http://127.0.0.1:8081/"]
    interval: 15s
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
    interval: 10s
    timeout: 5s

services:
  nginx:
    <<: *nginx
    command: [stack.conf]
    ports: ["127.0.0.1:18082:8080"]
    stop_signal: SIGQUIT
    stop_grace_period: 65s

  app:
    <<: *app
    build: *build
    # The folder, because a file mounted by itself would not show an atomic replacement.
    volumes: [{type: bind, source: ./secrets, target: /secrets, read_only: true, bind: {create_host_path: false}}]
    depends_on: [redis]
    stop_grace_period: 65s  # a call's deadline is under nginx's 60 s
    healthcheck:
      test:
        - CMD
        - python
        - -ISc
        - "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"
      interval: 15s
      timeout: 5s
      start_period: 20s

  redis:
    <<: *redis
    command: [/conf/limits.conf, /redis_url]
    volumes:
      - ./redis:/conf:ro
      - redis-data:/data
      - {type: bind, source: ./secrets/redis_url, target: /redis_url, read_only: true, bind: {create_host_path: false}}

  # One container if MCP_CACHE_SECONDS is set in .env, and none if it is not.
  cache:
    <<: *redis
    scale: 0${MCP_CACHE_SECONDS:+1}
    command: [/conf/cache.conf, /redis_url]
    tmpfs: ["/data:size=1m,mode=1777"]
    volumes:
      - ./redis:/conf:ro
      - {type: bind, source: ./secrets/cache_redis_url, target: /redis_url, read_only: true, bind: {create_host_path: false}}

  # COMPOSE_PROFILES=monitor in .env
  monitor:
    <<: *nginx
    profiles: [monitor]
    command: [monitor.conf]
    ports: ["127.0.0.1:18083:8080"]

  # For ops/ctl: the only container that can write the secrets.
  ctl:
    <<: [*tool, *app]
    volumes: [{type: bind, source: ./secrets, target: /secrets, bind: {create_host_path: false}}]

  # For ops/ctl doctor --url: it sees the deployment as a client on this host does.
  outside:
    <<: [*tool, *hardened]
    image: deepseek-search-mcp:0.1.0
    user: "65532:65532"
    mem_limit: 256m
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
    tmpfs: ["/tmp:mode=1777"]
    environment: {TEST_REDIS_URL: "redis://test-redis:6379/0"}
    networks: [test]
    depends_on: {test-redis: {condition: service_healthy}}

  test-redis:
    <<: *redis
    profiles: [test]
    restart: "no"
    entrypoint: [redis-server, /conf/limits.conf, --protected-mode, "no"]
    tmpfs: ["/data:mode=1777"]
    volumes: ["./redis:/conf:ro"]
    networks: [test]

networks:
  front: {}
  store: {internal: true}
  test: {internal: true}

volumes:
  redis-data: {}
