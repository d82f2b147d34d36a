"""The roles of a table's other columns: ids, groups, folds, categories and text."""
