"""Predicts the error of a fixed code, designs codes, and chooses how many answers to buy."""
