"""Graphs of words and states, and the Viterbi search over them."""
