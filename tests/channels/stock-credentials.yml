# Rasa's own connector, as docs/slack.md sets it up.
slack:
  slack_token: ${SLACK_BOT_TOKEN}
  slack_signing_secret: ${SLACK_SIGNING_SECRET}
  use_threads: true
  conversation_granularity: channel
