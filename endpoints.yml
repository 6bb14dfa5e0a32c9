# Where `rasa run actions` listens. `rasa-topid chat` and `rasa-topid test` start a server of their own.
action_endpoint:
  url: http://localhost:5055/webhook
