# Needs Java 17 and Maven. The study starts mrlab's own cluster, resizes it, and leaves it as it found it.
title: Five algorithms on one and three Hadoop nodes
description: >
  Each job runs on YARN with its data in HDFS, first on one node and then on three, and also on one local worker
  without Hadoop. The classes that run are the same in all three.
runner: hadoop
cluster_sizes: [1, 3]
repeats: 2
show_text: true  # all of this data is generated
runs:
  - notebook: wordcount
    datasets: [books-large]
  - notebook: tfidf
    datasets: [books-large]
  - notebook: jaccard
    datasets: [documents-large]
    parameters: {min_similarity: 0.5}
  - notebook: friends
    datasets: [social-large]
  - notebook: pagerank
    datasets: [web-medium]
