"""The second paper's classifier: a bot's examples, and how well a clause fits each intent."""
