# `rasa run` takes messages at /webhooks/rest/webhook.
rest:
