"""Inferring, studying, checking and comparing circuits."""
