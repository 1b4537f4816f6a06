"""Inputs to vectors, never twice."""
