"""Crowdsourced classification through easy yes/no questions."""
