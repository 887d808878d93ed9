"""Times TT-Lang programs. Tenstorrent's tt-lang-sim defines the language and computes the values.

Its trace has neither the tile maths, nor which tiles are copied, nor source lines. So each operation first runs with
blocks that only record what is done to them, a thread at a time. That is timed, and any hang explained.
"""
