"""A file per algorithm, with its MRJob and the function that users call. Beside some are their details:

wordcount
tfidf     weights
jaccard   shares
friends   suggestions, friend_sizes
pagerank  slots, surfer, extrapolation, ranking

The other files serve all five.
"""
