# Servers that share these stores can take turns in any conversation. serve.py has a default for each variable.
action_endpoint:
  url: ${ACTION_URL}

lock_store:
  type: rasa_topid.channels.locks.RedisLockStore
  url: ${REDIS_HOST}
  port: ${REDIS_PORT}
  password: ${REDIS_PASSWORD}
  db: 1

tracker_store:
  type: redis
  url: ${REDIS_HOST}
  port: ${REDIS_PORT}
  password: ${REDIS_PASSWORD}
  db: 0
