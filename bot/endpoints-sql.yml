# As endpoints.yml, with the conversations in PostgreSQL. It suits users who keep coming back.
action_endpoint:
  url: ${ACTION_URL}

lock_store:
  type: rasa_topid.channels.locks.RedisLockStore
  url: ${REDIS_HOST}
  port: ${REDIS_PORT}
  password: ${REDIS_PASSWORD}
  db: 1

tracker_store:
  type: sql
  url: ${DATABASE_URL}  # postgresql://USER:PASSWORD@HOST:5432/NAME
