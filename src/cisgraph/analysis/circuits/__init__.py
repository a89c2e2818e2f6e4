"""Regulatory circuits (Marbach et al. 2016): inference, validation and comparison."""
