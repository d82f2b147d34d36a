# out/ is what this gave under format 1. Never write it again: it stands for users' old folders.
datasets: [{path: toy.csv, labels: -2}]
protocol: {cv: 2, assign: interleaved}
methods: {Prior: "./prior.py:Prior"}
predictions: true
