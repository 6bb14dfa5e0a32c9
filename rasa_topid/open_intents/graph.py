"""The TOP-ID network for one passage. It mirrors `training/network.py`, and a test holds the two equal."""

import numpy as np

from rasa_topid.onnx_graph import Graph
from rasa_topid.open_intents.inputs import TRIGRAMS
from rasa_topid.open_intents.layout import ATTENTION_HEADS
from rasa_topid.weights import Weights

_INPUTS = {"states": np.float32, "firsts": np.int64, "trigrams": np.int32}


def build_graph(weights: Weights) -> bytes:
    """A model from a passage's states, firsts and trigrams to word scores, existence and attention."""
    graph = Graph(weights)
    states = "states"
    for layer in range(weights.layers):
        states = graph.transformer_layer(states, f"layer{layer}")
    words = _highway(
        graph, graph.op("Concat", graph.op("Gather", states, "firsts"), _letters(graph, weights), axis=-1)
    )
    context = graph.bilstm(words, "lstm")

    pooled = graph.op("ReduceMax", graph.bilstm(context, "existence_lstm"), axes=[0])
    existence = graph.op("Sigmoid", graph.exact_dense(pooled, "existence"))

    attended, attention = graph.attend(
        graph.op("Relu", graph.dense(context, "attention")), "attention", ATTENTION_HEADS
    )
    scores = graph.dense(graph.op("Concat", words, context, attended, axis=-1), "output")
    return graph.serialise(_INPUTS, [scores, existence, attention])


def _letters(graph: Graph, weights: Weights) -> str:
    embedded = graph.op("Gather", weights["letters.table"], "trigrams")
    flat = graph.op("Reshape", embedded, [0, TRIGRAMS, -1])
    filtered = graph.op("MatMul", flat, weights["letters.kernel"])
    return graph.norm(graph.op("ReduceMax", filtered, axes=[1], keepdims=0), "letters.norm")


def _highway(graph: Graph, words: str) -> str:
    gate = graph.op("Sigmoid", graph.dense(words, "highway.gate"))
    change = graph.op("Sub", graph.op("Tanh", graph.dense(words, "highway.transform")), words)
    return graph.op("Add", words, graph.op("Mul", gate, change))
