"""Ablation, slimming, the optimiser, and a model's rewrite of one block."""
