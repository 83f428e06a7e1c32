redis: deploy/with-env deploy/redis
coordinator: deploy/with-env webhunter coordinator
worker: deploy/with-env webhunter worker
flower: deploy/with-env webhunter flower --port ${FLOWER_PORT:-5555}
