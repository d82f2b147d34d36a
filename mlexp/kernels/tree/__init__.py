"""C4.5 for two or more classes, to the rules of Weka's J48. `fitting` is the way in.

`growing` and `pruning` serve data without missing values, where every row weighs 1 and goes down
one branch. Their `weighted_` twins serve the rest, and are compiled only for such data.
"""
