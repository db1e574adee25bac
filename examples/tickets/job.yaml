# A tree: a question for each group, and one for each class.
name: Support tickets
taxonomy:
  tree:
    payment problem: [a double charge, a refund request]
    delivery problem: [a late parcel, a damaged parcel]
    app problem: [a crash, a sign-in failure]
items: items.jsonl
target_error: 0.05
