"""The layout of the TOP-ID network, which training and serving both rely on."""

FILE = "open_intents.npz"
ATTENTION_HEADS = 4
PAIR_WIDTH = 64
# The Universal POS tags.
WORD_CLASSES = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
# The columns of the network's output for a word.
TAG_COLUMNS = slice(0, 3)
CLASS_COLUMNS = slice(TAG_COLUMNS.stop, TAG_COLUMNS.stop + len(WORD_CLASSES))
ACTION_COLUMNS = slice(CLASS_COLUMNS.stop, CLASS_COLUMNS.stop + 2 * PAIR_WIDTH)
OBJECT_COLUMNS = slice(ACTION_COLUMNS.stop, ACTION_COLUMNS.stop + 2 * PAIR_WIDTH)
