# Ordered classes: "Is it at least ...?" for each class but the lowest.
name: How pleased is the reviewer?
taxonomy:
  ordered: [negative, neutral, positive, delighted]
items: items.csv
answers_per_item: 9
