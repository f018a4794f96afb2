"""Model folders, the LiteRT runtime and verdicts. Nothing here imports Keras."""
