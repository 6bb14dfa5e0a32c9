version: "3.1"

intents:
- greet
- goodbye
- thank
- affirm
- deny
- stop
- wait
- inform
- ask_capabilities
- talk_to_agent
- open_savings_account
- open_checking_account
- close_account
- check_balance
- show_transactions
- request_statement
- transfer_money
- pay_bill
- dispute_charge
- block_card
- unblock_card
- order_card
- activate_card
- report_lost_card
- reset_pin
- reset_password
- change_address
- change_phone_number
- change_email
- apply_for_personal_loan
- apply_for_car_loan
- apply_for_mortgage
- faq

entities:
- amount:
    influence_conversation: false
- number:
    influence_conversation: false
- payee:
    influence_conversation: false
- card_type:
    influence_conversation: false

# These mappings read the answer to a form's question. A form's first message is read in actions/forms.py.
slots:
  card_type:
    type: text
    influence_conversation: false
    # By intent, so that "unblock my credit card" is no answer to "Which card shall I block?".
    mappings:
    - type: from_entity
      entity: card_type
      intent: [inform, block_card]
      conditions:
      - active_loop: block_form
    - type: from_entity
      entity: card_type
      intent: [inform, unblock_card]
      conditions:
      - active_loop: unblock_form
    - type: from_entity
      entity: card_type
      intent: [inform, order_card]
      conditions:
      - active_loop: order_form
    - type: from_entity
      entity: card_type
      intent: [inform, activate_card]
      conditions:
      - active_loop: activate_form
    - type: from_entity
      entity: card_type
      intent: [inform, report_lost_card]
      conditions:
      - active_loop: lost_form
  opening_deposit:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: amount
      intent: [open_savings_account, open_checking_account]
  recipient:
    type: text
    influence_conversation: false
    mappings:
    - type: from_text
      not_intent: [stop, wait, affirm, deny, ask_capabilities, talk_to_agent, check_balance, block_card, report_lost_card, faq]
      conditions:
      - active_loop: transfer_form
        requested_slot: recipient
  amount:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: amount
      not_intent: [stop, wait, pay_bill, dispute_charge]
      conditions:
      - active_loop: transfer_form
        requested_slot: amount
    - type: from_entity
      entity: number
      conditions:
      - active_loop: transfer_form
        requested_slot: amount
  reference:
    type: text
    influence_conversation: false
    mappings:
    - type: from_text
      not_intent: [stop, wait, affirm, deny, talk_to_agent, check_balance, block_card, report_lost_card]
      conditions:
      - active_loop: transfer_form
        requested_slot: reference
  confirmed:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions:
      - active_loop: transfer_form
        requested_slot: confirmed

forms:
  transfer_form:
    required_slots: [recipient, amount, reference, confirmed]
  block_form:
    required_slots: [card_type]
  unblock_form:
    required_slots: [card_type]
  order_form:
    required_slots: [card_type]
  activate_form:
    required_slots: [card_type]
  lost_form:
    required_slots: [card_type]

actions:
- action_send_transfer
- validate_transfer_form
- validate_block_form
- validate_unblock_form
- validate_order_form
- validate_activate_form
- validate_lost_form
- action_clarify_ask
- action_clarify_resolve
- action_clarify_stale
- action_clarify_next
- action_name_unmet_request

responses:
  utter_greet:
  - text: Hello! I can help with your accounts, cards, payments and loans. What do you need?
  utter_goodbye:
  - text: Goodbye, and thanks for banking with us.
  utter_welcome:
  - text: You're welcome.
  utter_stopped:
  - text: All right, I'll leave it there.
  utter_left_form:
  - text: All right, I haven't sent or changed anything.
  utter_dropped_form:
  - text: I've left your earlier request unfinished, and haven't sent or changed anything for it.
  utter_take_your_time:
  - text: Take your time.
  utter_go_on:
  - text: All right. What can I do for you?
  utter_nothing_more:
  - text: All right. I'm here if you need me.
  utter_capabilities:
  - text: I'm the bank's assistant. I can open or close accounts, show your balance, send money, pay bills, look after your cards, update your details and start a loan application.
  utter_agent:
  - text: I've asked a colleague to join this chat. The wait is usually under five minutes.
  utter_default:
  - text: Sorry, I didn't follow that. I can help with accounts, cards, payments and loans.

  utter_open_savings_account:
  - text: Let's open your savings account. It pays 3.2% a year, and the application is waiting in the app.
  utter_open_checking_account:
  - text: Let's open your checking account. It comes with a debit card, and the application is waiting in the app.
  utter_close_account:
  - text: To close an account, move its balance out and confirm under Accounts in the app.
  utter_balance:
  - text: You have $1,240.50 in checking and $8,300.00 in savings.
  utter_transactions:
  - text: Your last three payments were $54.20 for groceries, $12.99 for music and $900.00 for rent.
  utter_statement:
  - text: Your latest statement is on its way to your email address.

  utter_ask_recipient:
  - text: Who should get the money?
  utter_ask_amount:
  - text: How much would you like to send?
  utter_ask_reference:
  - text: What reference should go with the transfer?
  # No buttons: an old "Yes" stays clickable, and would confirm a later transfer.
  utter_ask_confirmed:
  - text: Shall I send {amount} to {recipient} now, with the reference "{reference}"?
  utter_unclear_amount:
  - text: I'm not sure how much that is. Please write it in dollars, like $1,250.50.
  utter_not_an_answer:
  - text: Sorry, I can't use that. Say "stop" if you'd rather not go on.
  utter_pay_bill:
  - text: Your open bills are under Payments in the app. Tap one to pay it today.
  utter_dispute_charge:
  - text: I've opened a dispute. Mark the charge in the app, and we'll answer within three working days.

  utter_ask_card_type:
  - text: Which card do you mean?
    buttons:
    - {title: Debit card, payload: '/inform{{"card_type": "debit"}}'}
    - {title: Credit card, payload: '/inform{{"card_type": "credit"}}'}
    - {title: Both, payload: '/inform{{"card_type": "both"}}'}
  utter_card_blocked:
  - text: Your {card_type} card is blocked. Nobody can use it until you unblock it.
  - text: Your credit card is blocked, and your debit card is blocked too. Nobody can use them until you unblock them.
    condition:
    - {type: slot, name: card_type, value: both}
  utter_card_unblocked:
  - text: Your {card_type} card is unblocked and ready to use.
  - text: Both your cards are unblocked and ready to use.
    condition:
    - {type: slot, name: card_type, value: both}
  utter_card_ordered:
  - text: A new {card_type} card is on its way. It should reach you within five working days.
  - text: A new credit card and a new debit card are on their way. They should reach you within five working days.
    condition:
    - {type: slot, name: card_type, value: both}
  utter_card_activated:
  - text: Your {card_type} card is now active.
  - text: Both your cards are now active.
    condition:
    - {type: slot, name: card_type, value: both}
  utter_offer_block:
  - text: I'm sorry to hear that. Shall I block your {card_type} card?
  - text: I'm sorry to hear that. Shall I block both your cards?
    condition:
    - {type: slot, name: card_type, value: both}
  utter_offer_replacement:
  - text: Would you like a replacement?
  utter_card_left_open:
  - text: All right, the card stays active. Tell me if it doesn't turn up.
  utter_no_replacement:
  - text: All right, no replacement for now.

  utter_reset_pin:
  - text: You can choose a new PIN at any of our ATMs, with the code that I've just texted you.
  utter_reset_password:
  - text: I've emailed you a link to set a new password. It works for one hour.
  utter_change_address:
  - text: You can enter your new address under Profile in the app. We'll need a recent bill as proof.
  utter_change_phone_number:
  - text: You can enter your new phone number under Profile in the app. We'll text it a code.
  utter_change_email:
  - text: You can enter your new email address under Profile in the app. We'll send it a link.

  utter_personal_loan:
  - text: Personal loans run from $1,000 to $25,000. I've started an application for you in the app.
  utter_car_loan:
  - text: Car loans start at 5.9% for up to six years. I've started an application for you in the app.
  utter_mortgage:
  - text: A mortgage adviser will call you within one working day to go through your application.

  utter_faq/opening_hours:
  - text: Our branches are open from 9 to 5 on weekdays, and from 9 to noon on Saturdays.
  utter_faq/atm_locations:
  - text: The map in the app shows the nearest ATMs and branches. Our ATMs are free to use.
  utter_faq/account_fees:
  - text: Savings accounts are free. Checking costs $3 a month, unless you pay in $500 or more.
  utter_faq/transfer_fees:
  - text: Transfers at home are free. A transfer abroad costs $5.
  utter_faq/interest_rates:
  - text: Savings earn 3.2% a year, paid monthly. Checking accounts earn no interest.
  utter_faq/loan_rates:
  - text: Personal loans start at 8.9%, car loans at 5.9% and mortgages at 4.7% a year.
  utter_faq/account_number:
  - text: Your account and routing numbers are under Accounts in the app.
  utter_faq/deposits:
  - text: You can deposit cash at any of our ATMs, and a check by photographing it in the app.
  utter_faq/card_delivery:
  - text: A new card takes up to five working days. You can track it under Cards in the app.
  utter_faq/card_declined:
  - text: A card is declined if it is blocked, expired or over its limit. The reason is under Cards in the app.
  utter_faq/contact:
  - text: You can call us day and night on 555-0100.

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
