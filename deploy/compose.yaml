# Put REDIS_PASSWORD and CONSOLE_TOKEN (16 or more letters and digits) and FLOWER_LOGIN (USER:PASSWORD) in deploy/.env, then:
#   docker compose -p webhunter -f deploy/compose.yaml up --build --scale worker=4

x-service: &service
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  init: true

x-client: &client
  <<: *service
  depends_on:
    redis: {condition: service_healthy}
  environment: &environment
    WEBHUNTER_REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD}@redis:6380/0

services:
  redis:
    <<: *service
    entrypoint: [/opt/webhunter/deploy/redis]
    command: []
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?set REDIS_PASSWORD}
      REDISCLI_AUTH: ${REDIS_PASSWORD}
      REDIS_BIND: 0.0.0.0
      REDIS_DIR: /data/redis
    volumes: ["redis:/data"]
    ports: ["127.0.0.1:6380:6380"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6380 ping | grep -q PONG"]
      interval: 5s

  coordinator:
    <<: *client
    command: [coordinator, --metrics-host, 0.0.0.0, --metrics-port, "9310"]
    # It writes the mirrors, indexes and histories of the console's jobs, so the two share a data folder.
    volumes: ["data:/data"]
    ports: ["127.0.0.1:9310:9310"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9310/health')"]
      interval: 10s

  worker:
    <<: *client
    command: [worker]
    # A shift ends with the request in hand, which may take its whole timeout.
    stop_grace_period: 75s
    deploy: {replicas: 2}

  flower:
    <<: *client
    command: [flower, --host, 0.0.0.0]
    environment:
      <<: *environment
      WEBHUNTER_FLOWER_LOGIN: ${FLOWER_LOGIN:?set FLOWER_LOGIN to USER:PASSWORD}
    ports: ["127.0.0.1:5555:5555"]

  console:
    <<: *client
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *environment
      WEBHUNTER_CONSOLE_TOKEN: ${CONSOLE_TOKEN:?set CONSOLE_TOKEN}
    volumes: ["data:/data"]
    ports: ["127.0.0.1:8765:8765"]

volumes:
  redis:
  data:
