version: "3.1"

stories:
- story: A lost card is blocked and replaced
  steps:
  - intent: report_lost_card
  - action: utter_offer_block
  - intent: affirm
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - intent: affirm
  - action: utter_card_ordered

- story: A lost card is blocked and not replaced
  steps:
  - intent: report_lost_card
  - action: utter_offer_block
  - intent: affirm
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - intent: deny
  - action: utter_no_replacement

- story: A lost card may still turn up
  steps:
  - intent: report_lost_card
  - action: utter_offer_block
  - intent: deny
  - action: utter_card_left_open
