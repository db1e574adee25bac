"""What a fit says about a job's workers, questions and classes."""
