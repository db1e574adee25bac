"""Whole-job refits of the decoder."""
