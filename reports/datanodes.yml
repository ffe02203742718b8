# Needs Java 17 and Maven. The study starts mrlab's own cluster, resizes it, and leaves it as it found it.
title: Jaccard on one and three DataNodes
description: >
  A classic course assignment: compute the Jaccard similarity of all pairs in three small sets of documents, first
  on one DataNode and then on three, and compare the times. Here both sizes run the same job on YARN.
runner: hadoop
cluster_sizes: [1, 3]
repeats: 3
show_text: true  # the documents are generated
runs:
  - notebook: jaccard
    datasets: [jaccard-small, jaccard-medium, jaccard-large]

published:
  source: >
    A widely copied Java course project ran these same three inputs through three chained Hadoop jobs, and
    published its logs. Its times are of one run each, on a different machine.
  seconds:
    1 DataNode: {jaccard-small: 5.97, jaccard-medium: 8.00, jaccard-large: 10.09}
    3 DataNodes: {jaccard-small: 56.68, jaccard-medium: 53.67, jaccard-large: 57.90}
  explanation: >
    The published columns seem to say that three nodes are five to ten times slower than one. They do not compare
    cluster sizes at all. The logs of the first column name LocalJobRunner and never reach a ResourceManager: Hadoop
    ran everything inside one Java process. Only the second column's jobs were submitted to YARN, which starts a
    master and task containers for each of the three.

    So the gap is the start-up cost of YARN, which is why the second column hardly moves while the input grows
    twelvefold. Each job also had a single input split, so its map phase could not have used a second node. The
    set-up below records what our cluster itself reported, to rule out the same mistake.
