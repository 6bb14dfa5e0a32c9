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

- rule: Leave the transfer form
  condition:
  - active_loop: transfer_form
  steps: &leave
  - or:
    - intent: stop
    - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_left_form

- rule: Wait for the user
  steps:
  - intent: wait
  - action: utter_take_your_time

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

- rule: Ask which card to block
  steps:
  - intent: block_card
  - action: block_form
  - active_loop: block_form

- rule: Block the card
  condition:
  - active_loop: block_form
  steps:
  - action: block_form
  - active_loop: null
  - action: utter_card_blocked

- rule: Leave the block form
  condition:
  - active_loop: block_form
  steps: *leave

- rule: Ask which card to unblock
  steps:
  - intent: unblock_card
  - action: unblock_form
  - active_loop: unblock_form

- rule: Unblock the card
  condition:
  - active_loop: unblock_form
  steps:
  - action: unblock_form
  - active_loop: null
  - action: utter_card_unblocked

- rule: Leave the unblock form
  condition:
  - active_loop: unblock_form
  steps: *leave

- rule: Ask which card to order
  steps:
  - intent: order_card
  - action: order_form
  - active_loop: order_form

- rule: Order the card
  condition:
  - active_loop: order_form
  steps:
  - action: order_form
  - active_loop: null
  - action: utter_card_ordered

- rule: Leave the order form
  condition:
  - active_loop: order_form
  steps: *leave

- rule: Ask which card to activate
  steps:
  - intent: activate_card
  - action: activate_form
  - active_loop: activate_form

- rule: Activate the card
  condition:
  - active_loop: activate_form
  steps:
  - action: activate_form
  - active_loop: null
  - action: utter_card_activated

- rule: Leave the activate form
  condition:
  - active_loop: activate_form
  steps: *leave

- rule: Ask which card is lost
  steps:
  - intent: report_lost_card
  - action: lost_form
  - active_loop: lost_form

# stories.yml goes on from here.
- rule: Offer to block the lost card
  condition:
  - active_loop: lost_form
  steps:
  - action: lost_form
  - active_loop: null
  - action: utter_offer_block

- rule: Leave the lost form
  condition:
  - active_loop: lost_form
  steps: *leave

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
