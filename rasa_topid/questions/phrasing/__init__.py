"""From a bot's examples to the words of its questions.

Training describes each intent (`describing`). Asking picks among the descriptions (`pairs`) and joins them
(`combining`), and needs no lexicon, tagger or encoder.
"""
