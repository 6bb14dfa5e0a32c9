# Put your server's public address in both request URLs. docs/slack.md has the steps.
display_information:
  name: Help desk
  description: Answers requests, and asks when one could mean two things.

features:
  bot_user:
    display_name: helpdesk
    always_online: true
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false

oauth_config:
  scopes:
    bot:
    - app_mentions:read
    - chat:write
    - im:history
    # These two, and their events below, serve only to hear an answer typed in a thread with no mention.
    - channels:history
    - groups:history

settings:
  event_subscriptions:
    request_url: https://bot.example.com/webhooks/slack/webhook
    bot_events:
    - app_mention
    - message.im
    - message.channels
    - message.groups
  interactivity:
    is_enabled: true
    request_url: https://bot.example.com/webhooks/slack/webhook
  socket_mode_enabled: false
  token_rotation_enabled: false
