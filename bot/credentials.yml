# Slack alone. Slack has to reach this server, and `rest` would let anyone who can speak as any user.
rasa_topid.channels.slack.SlackInput:
  slack_token: ${SLACK_BOT_TOKEN}
  slack_signing_secret: ${SLACK_SIGNING_SECRET}
