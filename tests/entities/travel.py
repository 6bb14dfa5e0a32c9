"""A small bot with roles, groups, a lookup table, a regex and a synonym."""

NLU = """\
version: "3.1"
nlu:
- intent: book_flight
  examples: |
    - fly from [Paris]{"entity": "city", "role": "from"} to [Rome]{"entity": "city", "role": "to"}
    - I need a flight to [Berlin]{"entity": "city", "role": "to"}
    - book a ticket from [New York]{"entity": "city", "role": "from"}
    - get me to [Madrid]{"entity": "city", "role": "to"} from [Oslo]{"entity": "city", "role": "from"}
    - any seats from [London]{"entity": "city", "role": "from"} tomorrow
    - I want to go to [San Diego]{"entity": "city", "role": "to"} next week
    - I want to book a flight
- intent: order_meal
  examples: |
    - order a [small]{"entity": "size", "group": "1"} [soup]{"entity": "dish", "group": "1"}
    - a [large]{"entity": "size", "group": "1"} [salad]{"entity": "dish", "group": "1"} and a \
[small]{"entity": "size", "group": "2"} [pasta]{"entity": "dish", "group": "2"}
    - bring a [small]{"entity": "size", "group": "1"} [curry]{"entity": "dish", "group": "1"} and a \
[large]{"entity": "size", "group": "2"} [soup]{"entity": "dish", "group": "2"}
    - I would like a [large]{"entity": "size", "group": "1"} [pasta]{"entity": "dish", "group": "1"}
    - I want something to eat
- intent: find_booking
  examples: |
    - where is booking [AB-1234](reference)
    - look up [ZX-9087](reference) for me
    - find my booking
- intent: greet
  examples: |
    - hello
    - good morning
    - hi there
    - thanks a lot
- lookup: dish
  examples: |
    - gado gado
    - bubble and squeak
- regex: reference
  examples: |
    - [A-Z]{2}-\\d{4}
- regex: greeting
  examples: |
    - hello
- synonym: New York
  examples: |
    - the big apple
"""
