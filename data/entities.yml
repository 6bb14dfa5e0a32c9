version: "3.1"

nlu:
# "$1,200", "200 dollars", or the 75 in "move 75 to my mom".
- regex: amount
  examples: |
    - \$\d+(?:,\d{3})*(?:\.\d\d)?|\b\d+(?:,\d{3})*(?:\.\d\d)?(?: (?:dollars?|bucks)\b|(?= (?:to|from)\b))

# A message that is only a number. It counts as an amount when the form has just asked for one.
- regex: number
  examples: |
    - ^\d+(?:,\d{3})*(?:\.\d\d)?$

# A name with its capitals, as in "send $50 to Maria Lopez".
- regex: payee
  examples: |
    - (?-i:(?:(?<=\bto )|(?<=\b[Pp]ay )|(?<=\b[Ss]end ))[A-Z][a-z]+(?: [A-Z][a-z]+)?\b)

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
