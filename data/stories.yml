version: "3.1"

stories:
- story: A lost card is blocked and replaced
  steps:
  - intent: report_lost_card
  - action: lost_form
  - active_loop: lost_form
  - active_loop: null
  - action: utter_offer_block
  - intent: affirm
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - intent: affirm
  - action: utter_card_ordered

# These begin at the offer, so that they also hold after a side question in the form.
- story: Both offers are accepted
  steps:
  - action: utter_offer_block
  - intent: affirm
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - intent: affirm
  - action: utter_card_ordered

- story: A lost card is blocked and not replaced
  steps:
  - action: utter_offer_block
  - intent: affirm
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - intent: deny
  - action: utter_no_replacement

- story: A lost card may still turn up
  steps:
  - action: utter_offer_block
  - intent: deny
  - action: utter_card_left_open

# As rules, these two would contradict the stories above.
- story: A yes with no question open
  steps:
  - intent: affirm
  - action: utter_go_on

- story: A no with no question open
  steps:
  - intent: deny
  - action: utter_nothing_more
