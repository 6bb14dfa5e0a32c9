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
  - user: block my credit card and order a new one
    intent: [block_card, order_card]
  - bot: Your credit card is blocked. Nobody can use it until you unblock it.
  - bot: A new credit card is on its way. It should reach you within five working days.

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
  - bot: Shall I send $900 to landlord now, with the reference "for my account"?
  - user: yes
  - bot: Sent $900 to landlord, with the reference "for my account".
  - active_loop: null

- conversation: A corrected transfer is confirmed again
  steps:
  - user: send $5k to my dad
  - user: car
  - bot: Shall I send $5,000 to dad now, with the reference "car"?
  - user: no, make it $12.5
  - bot: Shall I send $12.50 to dad now, with the reference "car"?
  - user: ok wait
  - active_loop: transfer_form
  - user: yes, send it
  - bot: Sent $12.50 to dad, with the reference "car".

- conversation: An amount that is in doubt is asked for
  steps:
  - user: send $1.500 to my dad
  - bot: I'm not sure how much that is. Please write it in dollars, like $1,250.50.
  - bot: How much would you like to send?
  - user: "1500"
  - slot_was_set:
    - amount: $1,500

- conversation: A transfer that is left leaves nothing behind
  steps:
  - user: send $50 to my sister
  - user: cancel everything
  - bot: All right, I haven't sent or changed anything.
  - active_loop: null
  - user: I want to send money to my brother
  - bot: How much would you like to send?

- conversation: The bot asks which card, each time
  steps:
  - user: I want to order a credit card
  - user: block my card
  - bot: Which card do you mean?
  - user: the debit one
  - bot: Your debit card is blocked. Nobody can use it until you unblock it.

- conversation: Unblocking is confirmed first
  steps:
  - user: unblock my credit card
  - options: [unblock_card]
  - user: yes
  - bot: Your credit card is unblocked and ready to use.

- conversation: Closing is confirmed first
  steps:
  - user: I want to close my account
  - options: [close_account]
  - user: no
  - bot: No problem. Let me know if you need anything else.

- conversation: A lost card is blocked and replaced
  steps:
  - user: I lost my card
  - click: Credit card
  - bot: I'm sorry to hear that. Shall I block your credit card?
  - user: yes
  - action: utter_card_blocked
  - action: utter_offer_replacement
  - user: yes please
  - bot: A new credit card is on its way. It should reach you within five working days.
