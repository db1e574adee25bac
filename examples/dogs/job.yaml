# A list of questions. The breeds and the first two questions are the example in Vempaty, Varshney and Varshney,
# "Reliable Crowdsourcing for Multi-Class Labeling Using Coding Theory".
name: Dog breeds
classes: [Pekingese, Mastiff, Maltese, Saluki]
questions:
  - text: Is the dog small?
    yes: [Pekingese, Maltese]
    hint: Small enough to carry under one arm.
  - text: Does the dog have a snub nose?
    yes: [Pekingese, Mastiff]
items: items.csv
target_error: 0.05
