"""The pages on which managers plan, watch and steer their jobs. They call the same use cases as the API."""
