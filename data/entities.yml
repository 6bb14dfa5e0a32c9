version: "3.1"

nlu:
# "$1,200", "200 dollars", or the 75 in "move 75 to my mom".
- regex: amount
  examples: |
    - \$\d+(?:,\d{3})*(?:\.\d\d)?|\b\d+(?:,\d{3})*(?:\.\d\d)?(?: (?:dollars?|bucks)\b|(?= to\b))

# A message that is only a number. It counts as an amount when the form has just asked for one.
- regex: number
  examples: |
    - ^\d+(?:,\d{3})*(?:\.\d\d)?$

- lookup: card_type
  examples: |
    - credit
    - debit

- lookup: payee
  examples: |
    - brother
    - dad
    - landlord
    - mom
    - roommate
    - sister
