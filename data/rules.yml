version: "3.1"

rules:
- rule: Name the request that the bot cannot serve
  steps:
  - intent: nlu_fallback
  - action: action_name_unmet_request

- rule: Start a transfer
  steps:
  - intent: transfer_money
  - action: transfer_form
  - active_loop: transfer_form

- rule: Send the transfer
  condition:
  - active_loop: transfer_form
  steps:
  - action: transfer_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: action_send_transfer

- rule: Drop the transfer
  condition:
  - active_loop: transfer_form
  steps:
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_drop_transfer

- rule: Ask again when an answer does not fit the transfer
  condition:
  - active_loop: transfer_form
  steps:
  - or:
    - intent: inform
    - intent: affirm
    - intent: deny
  - action: utter_not_an_answer
  - action: transfer_form
  - active_loop: transfer_form

- rule: Stop with nothing under way
  condition:
  - active_loop: null
  steps:
  - intent: stop
  - action: utter_stopped

- rule: Details with nothing under way
  condition:
  - active_loop: null
  steps:
  - intent: inform
  - action: utter_default

- rule: Greet
  steps:
  - intent: greet
  - action: utter_greet

- rule: Say goodbye
  steps:
  - intent: goodbye
  - action: utter_goodbye

- rule: Answer thanks
  steps:
  - intent: thank
  - action: utter_welcome

- rule: Say what the bot can do
  steps:
  - intent: ask_capabilities
  - action: utter_capabilities

- rule: Hand over to a person
  steps:
  - intent: talk_to_agent
  - action: utter_agent

- rule: Answer a common question
  steps:
  - intent: faq
  - action: utter_faq

- rule: Open a savings account
  steps:
  - intent: open_savings_account
  - action: utter_open_savings_account

- rule: Open a checking account
  steps:
  - intent: open_checking_account
  - action: utter_open_checking_account

- rule: Close an account
  steps:
  - intent: close_account
  - action: utter_close_account

- rule: Give the balance
  steps:
  - intent: check_balance
  - action: utter_balance

- rule: Show recent transactions
  steps:
  - intent: show_transactions
  - action: utter_transactions

- rule: Send a statement
  steps:
  - intent: request_statement
  - action: utter_statement

- rule: Pay a bill
  steps:
  - intent: pay_bill
  - action: utter_pay_bill

- rule: Dispute a charge
  steps:
  - intent: dispute_charge
  - action: utter_dispute_charge

- rule: Block a card
  steps:
  - intent: block_card
  - action: utter_card_blocked

- rule: Unblock a card
  steps:
  - intent: unblock_card
  - action: utter_card_unblocked

- rule: Order a card
  steps:
  - intent: order_card
  - action: utter_card_ordered

- rule: Activate a card
  steps:
  - intent: activate_card
  - action: utter_card_activated

- rule: Reset the PIN
  steps:
  - intent: reset_pin
  - action: utter_reset_pin

- rule: Reset the password
  steps:
  - intent: reset_password
  - action: utter_reset_password

- rule: Change the address
  steps:
  - intent: change_address
  - action: utter_change_address

- rule: Change the phone number
  steps:
  - intent: change_phone_number
  - action: utter_change_phone_number

- rule: Change the email address
  steps:
  - intent: change_email
  - action: utter_change_email

- rule: Apply for a personal loan
  steps:
  - intent: apply_for_personal_loan
  - action: utter_personal_loan

- rule: Apply for a car loan
  steps:
  - intent: apply_for_car_loan
  - action: utter_car_loan

- rule: Apply for a mortgage
  steps:
  - intent: apply_for_mortgage
  - action: utter_mortgage
