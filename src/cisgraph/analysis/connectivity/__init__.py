"""Connectivity enrichment (Marbach et al. 2016): are a trait's top genes wired together?"""
