conversations:
- conversation: A typed answer resolves a vague request
  steps:
  - user: I want to open an account with $500
  - options: [open_savings_account, open_checking_account]
  - user: the savings one
    intent: open_savings_account
  - action: utter_open_savings_account
  - slot_was_set:
    - opening_deposit: $500
