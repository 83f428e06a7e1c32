redis: deploy/with-env deploy/redis
coordinator: deploy/with-env webhunter coordinator
worker: deploy/with-env webhunter worker
flower: deploy/with-env webhunter flower --port ${FLOWER_PORT:-5555}
console: deploy/with-env webhunter serve --port ${CONSOLE_PORT:-8765} --flower-url http://127.0.0.1:${FLOWER_PORT:-5555}/
