# Run with `rasa-topid test`. The steps after a message check what the bot did with it.
conversations:
- conversation: A clear request gets no question
  steps:
  - user: I want to open a savings account
    intent: open_savings_account
  - question: false
  - action: utter_open_savings_account

- conversation: A typed answer resolves a vague request
  steps:
  - user: I want to open an account
  - options: [open_savings_account, open_checking_account]
  - user: the savings one
    intent: open_savings_account
  - action: utter_open_savings_account
  - same_as: I want to open a savings account

- conversation: A click resolves it too, and the amount is kept
  steps:
  - user: I want to open an account with $500
  - question: true
  - click: open_checking_account
  - action: utter_open_checking_account
  - slot_was_set:
    - opening_deposit: $500

- conversation: Requests that the bot cannot serve are named
  steps:
  - user: I would like to reserve a seat and request a special meal on my flight
  - open_intents: [reserve > seat, request > special meal]
  - action: action_name_unmet_request
  - bot_includes: reserve a seat or request a special meal

- conversation: Two requests in one message run in order
  steps:
  - user: block my card and order a new one
    intent: [block_card, order_card]
  - action: utter_card_blocked
  - action: utter_card_ordered

- conversation: A transfer goes on after a side question
  steps:
  - user: I want to send money to my landlord
  - active_loop: transfer_form
  - bot: How much would you like to send?
  - user: what are the transfer fees?
    intent: faq/transfer_fees
  - bot: Transfers at home are free. A transfer abroad costs $5.
  - bot: How much would you like to send?
  - user: $900
  - user: for my account
  - question: false
  - bot: Sent $900 to landlord, with the reference "for my account".
  - active_loop: null

- conversation: A lost card is blocked and replaced
  steps:
  - user: I lost my credit card
  - action: utter_offer_block
  - user: yes
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - user: yes please
  - bot: A new credit card is on its way. It should reach you within five working days.
