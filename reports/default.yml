# `mrlab report` renders this study into reports/default/. docs/studies.md explains every key.
title: Does a second worker help?
description: >
  Five MapReduce algorithms on this machine, each on a small input and on a generated one large enough to keep
  the workers busy, and a word count written with the Dataset API. Every time in the table links to a page that
  explains the job and shows its answer.
runner: local
cluster_sizes: [1, 2]
repeats: 3
show_text: true  # all of this data is public
runs:
  - notebook: wordcount
    datasets: [python-docs, books-large]
  - notebook: tfidf
    datasets: [python-docs, books-large]
  - notebook: jaccard
    datasets: [python-docs]
  - notebook: jaccard
    datasets: [documents-large]
    parameters: {min_similarity: 0.5}
  - notebook: friends
    datasets: [social-small, social-medium]
  - notebook: pagerank
    datasets: [python-imports, web-large]
  - notebook: dataset_api
    datasets: [python-docs]
