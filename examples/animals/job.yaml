# A class-by-attribute table: a question for each column.
name: Animals
taxonomy: attributes.csv
items: items.csv
target_error: 0.05
