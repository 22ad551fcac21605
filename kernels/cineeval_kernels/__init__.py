"""Numba kernels: arrays in, numbers out."""
