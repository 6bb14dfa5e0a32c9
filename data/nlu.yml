version: "3.1"

nlu:
- intent: greet
  examples: |
    - hi
    - hello
    - hey there
    - good morning
    - good afternoon
    - good evening
    - hiya
    - hello, is anyone there?
    - hi, how are you?
    - hey

- intent: goodbye
  examples: |
    - bye
    - goodbye
    - see you later
    - that's all for today
    - have a nice day
    - bye for now
    - I have to go now
    - good night
    - talk to you later
    - we're done here, bye

- intent: thank
  examples: |
    - thanks
    - thank you
    - thanks a lot
    - many thanks
    - cheers
    - great, thank you very much
    - that was helpful
    - I appreciate it
    - perfect, thanks
    - thx

- intent: affirm
  examples: |
    - yes
    - yes please
    - yeah
    - yep
    - sure
    - ok
    - go ahead
    - please do
    - that's right
    - sounds good
    - of course
    - correct
    - yes, block it
    - yes, send it

- intent: deny
  examples: |
    - no
    - no thanks
    - nope
    - not now
    - I don't think so
    - no, not yet
    - please don't
    - I'd rather not
    - nah
    - no need
    - not really

- intent: stop
  examples: |
    - stop
    - cancel
    - cancel that
    - never mind
    - forget it
    - I've changed my mind
    - stop, I don't want to go on
    - cancel the transfer
    - don't send it
    - quit
    - let's not do this
    - cancel everything
    - abort
    - leave it

- intent: wait
  examples: |
    - hold on
    - wait
    - hang on a second
    - one moment
    - give me a minute
    - let me think
    - ok wait
    - let me check first
    - just a sec
    - hmm, I'm not sure

- intent: inform
  examples: |
    - [50](number)
    - [1,500](number)
    - [12.99](number)
    - [$20](amount)
    - [300 dollars](amount)
    - it's [$45](amount)
    - make it [60 bucks](amount)
    - my [sister](payee)
    - to my [landlord](payee)
    - it's for my [dad](payee)
    - [debit](card_type)
    - [credit](card_type)
    - my [credit](card_type) card
    - the [debit](card_type) card
    - the [credit](card_type) one
    - [both](card_type) of them

- intent: ask_capabilities
  examples: |
    - what can you do?
    - help
    - what can you help me with?
    - how does this chat work?
    - what are my options?
    - what can I ask you?
    - show me what you can do
    - are you a bot?
    - what is this chat for?
    - which things can you handle?
    - I need some help
    - I've got a question
    - I have a problem
    - who am I talking to?
    - who are you?
    - do you have a name?

- intent: talk_to_agent
  examples: |
    - I want to talk to a person
    - can I speak to a human?
    - get me an agent
    - put me through to customer service
    - I need a real person
    - connect me with someone from your team
    - human please
    - let me chat with an adviser
    - can somebody call me back?
    - I'd like to speak with a manager
    - is there a live agent available?
    - I'd like to complain to someone

- intent: open_savings_account
  examples: |
    - I want to open a savings account
    - can I open a savings account online?
    - open a savings account with [$500](amount)
    - I'd like to set up a new savings account
    - how do I start a savings account?
    - I need a savings account to put money aside
    - sign me up for savings
    - help me open a high-interest savings account
    - I'd like somewhere to save for a rainy day
    - new savings account please
    - I want to start saving and earn interest
    - I want to open an account that earns interest
    - I'd like to open an account to save money in
    - could you create a savings account for me?

- intent: open_checking_account
  examples: |
    - I want to open a checking account
    - can I open a checking account today?
    - open a checking account with [$200](amount)
    - I'd like to set up a new checking account
    - how do I get a checking account?
    - I need checking for my everyday spending
    - sign me up for checking
    - help me open a student checking account
    - I need a checking account that my salary can be paid into
    - new checking account please
    - I'd like an everyday account with checks
    - could you create a checking account for me?

- intent: close_account
  examples: |
    - I want to close my account
    - close my savings account
    - please close my checking account
    - how do I shut down my account?
    - I'm leaving the bank
    - cancel my account for good
    - I don't need this account any more
    - can you terminate my account?
    - delete my account
    - I'm moving to another bank and want my accounts closed
    - what do I have to do to get my account closed?

- intent: check_balance
  examples: |
    - what's my balance?
    - check my balance
    - how much money do I have?
    - show me my account balance
    - how much is in my savings?
    - what's left in my checking account?
    - balance please
    - can you tell me my available funds?
    - am I overdrawn?
    - I'd like to see my current balance
    - how much can I still spend?
    - do I have enough money in my account?

- intent: show_transactions
  examples: |
    - show my recent transactions
    - what did I spend this week?
    - I want to see my latest payments
    - list my last purchases
    - can I see my transaction history?
    - what came out of my account yesterday?
    - has my salary come in?
    - show the recent activity on my account
    - where did my money go this month?
    - check my transactions
    - did my last payment go through?

- intent: request_statement
  examples: |
    - send me my bank statement
    - I need a statement for last month
    - can I download my statements?
    - email me a copy of my statement
    - where do I find my monthly statement?
    - I want to order a paper statement
    - I need three months of statements for a rental application
    - get me a PDF statement
    - my accountant wants my annual statement
    - could I have my account statement?
    - statement please

- intent: transfer_money
  examples: |
    - I want to transfer money
    - I want to send money
    - send [$50](amount) to my [sister](payee)
    - transfer [200 dollars](amount) to my [landlord](payee)
    - I need to send some money to a friend
    - make a transfer
    - can you wire [$1,200](amount) to someone for me?
    - I'd like to make a payment to my [brother](payee)
    - move [75](amount) to my [mom](payee)
    - send [$25](amount) to [Priya](payee)
    - move [300](amount) from checking to savings
    - how do I send money to another account?
    - pay my [roommate](payee) back [$18.50](amount)
    - start a bank transfer
    - I owe my [dad](payee) money and want to send it now
    - I'd like to pay a person

- intent: pay_bill
  examples: |
    - I want to pay a bill
    - pay my electricity bill
    - I need to make a payment on my phone bill
    - can I pay my water bill here?
    - settle my gas bill
    - how do I pay an invoice?
    - my internet bill is due
    - pay off my [credit](card_type) card bill
    - I'd like to make a bill payment
    - which bills do I still have to pay?
    - pay the [$80](amount) utility bill
    - I want to pay what I owe on my [credit](card_type) card

- intent: dispute_charge
  examples: |
    - I want to dispute a charge
    - there's a payment I don't recognize
    - I was charged twice
    - I didn't make this purchase
    - report a fraudulent transaction
    - the shop took the wrong amount
    - I want my money back for something that never arrived
    - how do I get a chargeback?
    - someone took [$90](amount) from my account without permission
    - there is a strange charge on my card
    - I need to contest a payment
    - how do I get a refund?
    - I think someone else is using my card

- intent: block_card
  examples: |
    - block my card
    - please block my [credit](card_type) card
    - I want to freeze my card
    - lock my [debit](card_type) card right now
    - can you put a hold on my card?
    - stop all payments from my card
    - how do I block a card?
    - I need to disable my card for a while
    - deactivate my card
    - cancel my card
    - suspend my card please
    - make sure nobody can use my card
    - block it

- intent: unblock_card
  examples: |
    - unblock my card
    - please unfreeze my [credit](card_type) card
    - I found my card, can you unlock it?
    - take the hold off my card
    - how do I unblock a card?
    - my card is frozen and I want to use it again
    - lift the block on my [debit](card_type) card
    - I locked my card by mistake
    - turn my card back on
    - I want to unlock my card
    - my card is blocked, please release it

- intent: order_card
  examples: |
    - order a new card
    - I need a new [debit](card_type) card
    - can I get a replacement card?
    - send me another card
    - I want to order a [credit](card_type) card
    - my card is damaged and I need a new one
    - my card expires soon, please send a new one
    - how do I request a new card?
    - replace my card
    - I'd like to order a spare card
    - the chip is broken, can you mail me a new card?
    - get me a new card
    - I'd like to get a [credit](card_type) card

- intent: activate_card
  examples: |
    - activate my card
    - I want to activate my new [credit](card_type) card
    - my new card arrived, how do I start using it?
    - how do I activate a card?
    - I just got my [debit](card_type) card in the mail
    - card activation please
    - can you enable the card you sent me?
    - my replacement card needs activating
    - set up my new card for first use
    - what do I do before using my new card?

- intent: report_lost_card
  examples: |
    - I lost my card
    - my [credit](card_type) card was stolen
    - I can't find my [debit](card_type) card
    - someone stole my wallet
    - I want to report a lost card
    - my card is missing
    - I think I left my card at a restaurant
    - I need to report my card stolen
    - my purse is gone with my card in it
    - I've misplaced my bank card
    - the ATM swallowed my card

- intent: reset_pin
  examples: |
    - I forgot my PIN
    - reset my PIN
    - I want to change my PIN
    - how do I get a new PIN for my card?
    - my PIN doesn't work
    - I can't remember the PIN of my [debit](card_type) card
    - I need to reset my card's PIN
    - I typed the wrong PIN three times
    - can I choose a different four-digit code?
    - new PIN please
    - I've forgotten the code that I use at the ATM

- intent: reset_password
  examples: |
    - I forgot my password
    - reset my password
    - I want to change my password
    - how do I get a new password for online banking?
    - my password doesn't work
    - I can't log in to the app
    - I need to reset my online banking password
    - I'm locked out of the website
    - send me a password reset link
    - new password please
    - I've forgotten my login

- intent: change_address
  examples: |
    - I want to change my address
    - update my home address
    - I've moved house
    - how do I change my mailing address?
    - my letters go to my old apartment
    - I need to update the address on my account
    - please send my post somewhere else from now on
    - we're moving next month and have a new address
    - the street address you have for me is wrong
    - can I correct my postal address?
    - change my zip code

- intent: change_phone_number
  examples: |
    - I want to change my phone number
    - update my mobile number
    - I have a new cell number
    - how do I change the number you text me on?
    - your codes go to my old phone
    - I need to update the phone number on my account
    - the phone number you have for me is wrong
    - can I add a different contact number?
    - I switched carriers and my number changed
    - please correct my telephone number

- intent: change_email
  examples: |
    - I want to change my email address
    - update my email
    - I have a new email
    - how do I change the email you write to?
    - your messages go to my old inbox
    - I need to update the email on my account
    - the email address you have for me is wrong
    - can I use my work email instead?
    - please correct my e-mail
    - I no longer use that email

- intent: apply_for_personal_loan
  examples: |
    - I want to apply for a personal loan
    - can I get a personal loan?
    - I need a personal loan of [$5,000](amount)
    - I'd like to borrow some cash for a wedding
    - how do I take out a personal loan?
    - I need a small loan to consolidate my debts
    - am I eligible for an unsecured loan?
    - start a personal loan application
    - I need to borrow money for medical bills
    - could you lend me something for home repairs?

- intent: apply_for_car_loan
  examples: |
    - I want to apply for a car loan
    - can I get an auto loan?
    - I need a car loan of [$15,000](amount)
    - I'd like to borrow money to buy a car
    - how do I finance a new vehicle?
    - I need a loan for a used truck
    - am I eligible for car financing?
    - start a car loan application
    - do you lend for motorcycles?
    - help me finance my next car

- intent: apply_for_mortgage
  examples: |
    - I want to apply for a mortgage
    - can I get a home loan?
    - I need a mortgage of [$250,000](amount)
    - I'd like to borrow money to buy a house
    - how do I get pre-approved for a mortgage?
    - I need a loan for my first apartment
    - am I eligible for a mortgage?
    - start a mortgage application
    - we're buying a home and need financing
    - I'd like to refinance my house

- intent: faq/opening_hours
  examples: |
    - what are your opening hours?
    - when are you open?
    - what time does the branch close?
    - are you open on Saturdays?
    - is the bank open today?
    - when does the branch open in the morning?
    - can I come in on a Sunday?
    - branch hours
    - how late are you open?
    - are your branches open on holidays?

- intent: faq/atm_locations
  examples: |
    - where is the nearest ATM?
    - find an ATM near me
    - where can I withdraw cash?
    - is there a cash machine close by?
    - ATM locations
    - which ATMs can I use for free?
    - I need to find a cashpoint
    - do you have an ATM downtown?
    - where can I get cash out?
    - show me your cash machines
    - where is your closest branch?

- intent: faq/account_fees
  examples: |
    - what are the account fees?
    - how much does an account cost?
    - is there a monthly fee?
    - do you charge for a checking account?
    - is the savings account free?
    - what are the fees for keeping an account?
    - how can I avoid the maintenance fee?
    - what do I pay each month for my account?
    - are there any account charges?
    - tell me about your monthly fees

- intent: faq/transfer_fees
  examples: |
    - what are the transfer fees?
    - how much does a transfer cost?
    - is there a fee for sending money abroad?
    - do you charge for wire transfers?
    - are transfers free?
    - what are the fees for international payments?
    - what does it cost to send money?
    - will I be charged for a bank transfer?
    - how expensive is a wire to Europe?
    - tell me about your wire fees

- intent: faq/interest_rates
  examples: |
    - what are your interest rates?
    - how much interest do savings earn?
    - what's the rate on a savings account?
    - does checking pay interest?
    - when is interest paid?
    - what's your APY?
    - how much will my savings earn in a year?
    - current savings rate
    - has the interest rate changed?
    - tell me about your rates

- intent: faq/loan_rates
  examples: |
    - what are your loan rates?
    - what's the interest rate on a mortgage?
    - how much interest would I pay on a loan?
    - what's the APR on a personal loan?
    - current mortgage rates
    - what rate do you charge on car loans?
    - how expensive is it to borrow from you?
    - are your loan rates fixed?
    - what does a loan cost?
    - have mortgage rates gone down?

- intent: faq/account_number
  examples: |
    - where do I find my account number?
    - what's your routing number?
    - tell me my account number
    - I need my routing number
    - what's my IBAN?
    - what is the bank's SWIFT code?
    - my employer needs my account and routing numbers
    - show my account number
    - which numbers do I give someone who wants to pay me?
    - where can I look up the routing number?

- intent: faq/deposits
  examples: |
    - how do I deposit a check?
    - where can I deposit cash?
    - I'd like to make a deposit
    - can I pay in a check with my phone?
    - how do I put money into my account?
    - do your ATMs take deposits?
    - I have some cash to pay in
    - is there mobile check deposit?
    - how can I add funds?
    - I need to cash a check

- intent: faq/card_delivery
  examples: |
    - when will my card arrive?
    - my new card still hasn't come
    - how long does card delivery take?
    - has my card been sent yet?
    - can I track my new card?
    - I'm still waiting for my card
    - where is the card that I ordered?
    - my card never arrived in the mail
    - how long until I get my replacement card?
    - card delivery status

- intent: faq/card_declined
  examples: |
    - why was my card declined?
    - my card got rejected at the store
    - my card payment was refused
    - my card isn't working
    - the shop wouldn't accept my card
    - my card keeps getting declined online
    - I couldn't pay with my card
    - why did my card payment fail?
    - the terminal said declined
    - contactless has stopped working

- intent: faq/contact
  examples: |
    - how can I contact you?
    - what number can I call you on?
    - what's the bank's phone number?
    - do you have a hotline?
    - how do I reach you by phone?
    - what's your email address?
    - give me your contact details
    - is there a number for customer service?
    - where can I write to you?
    - can I phone the bank?
