"""The weekly loop as a local web page, and the edits that it makes to a bot's files."""
