version: "3.1"

nlu:
# "$1,200", "$5k", "200 dollars", or the 75 in "move 75 to my mom". It takes the whole of an odd amount
# too, such as "$1.500" or "€20", so that actions/amounts.py can ask and need not guess.
- regex: amount
  examples: |
    - -?[$€£] ?\.?\d+(?:[.,]\d+| \d{3}\b)*(?: ?(?:k|m|grand|hundred|thousand|million)\b)?
    - (?<![\w$€£.,])-?\d+(?:[.,]\d+| \d{3}\b)*(?: ?(?:k|m|grand|hundred|thousand|million))?(?: (?:dollars?|bucks|euros?|pounds?|cents?)\b|(?= (?:to|from)\b))

# A message that is only a number. It counts as an amount when the form has just asked for one.
- regex: number
  examples: |
    - (?:^|(?<=make it ))\d+(?:[.,]\d+)*k?(?=(?: please)?\.?$)

# A name with its capitals, as in "send $50 to Maria Lopez".
- regex: payee
  examples: |
    - (?-i:(?:(?<=\bto )|(?<=\b[Pp]ay )|(?<=\b[Ss]end ))[A-Z][a-z]+(?: [A-Z][a-z]+)?\b)

- lookup: card_type
  examples: |
    - credit
    - debit
    - both

- synonym: both
  examples: |
    - all my cards
    - credit and debit
    - debit and credit

- lookup: payee
  examples: |
    - brother
    - dad
    - landlord
    - mom
    - roommate
    - sister
