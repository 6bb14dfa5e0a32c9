# Run with `rasa test core --e2e --fail-on-prediction-errors`. No action runs in a story, so the bot's words
# and the effect of an answer are tested in conversations.yml.
version: "3.1"

stories:
- story: A clear request is served with no question
  steps:
  - user: I want to open a savings account
    intent: open_savings_account
  - action: utter_open_savings_account

- story: A vague request gets a question
  steps:
  - user: I want to open an account
    intent: nlu_fallback
  - action: action_clarify_ask

- story: The answer to a question is read as an answer
  steps:
  - user: I want to open an account
    intent: nlu_fallback
  - action: action_clarify_ask
  - user: new savings account please
    intent: open_savings_account
  - action: action_clarify_resolve

- story: Two requests in one message are split, with no question
  steps:
  - user: block my card and order a new one
    intent: nlu_fallback
  - action: action_clarify_next

- story: An unknown request is named, with no question
  steps:
  - user: I would like to reserve a seat and request a special meal on my flight
    intent: nlu_fallback
  - action: action_name_unmet_request

- story: A lost card is blocked and replaced
  steps:
  - user: I have lost my card
    intent: report_lost_card
  - action: lost_form
  - active_loop: lost_form
  - active_loop: null
  - action: utter_offer_block
  - user: yes please
    intent: affirm
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - user: sure
    intent: affirm
  - action: utter_card_ordered
