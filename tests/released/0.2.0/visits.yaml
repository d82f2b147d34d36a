# Groups, text, tags, a condition and tuning. visits-out/ is what mlexp 0.2.0 made of it.
datasets: [{path: visits.csv, labels: codes, id: visit, group: patient, nominal: [zip], text: [note]}]
protocol: {cv: 2, missing: {rate: [0, 0.2], of: entries}}
convention: mulan
pick: inner-cv
tune: {folds: 2}
methods:
  Tree: "br"
  Near: ["tfidf", "minmax", {"use": "mlknn", "k": [3, 5]}]
  Own: [{"use": "./mine.py:rank", "n_features": 3}, "mlknn"]
