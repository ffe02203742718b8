# Data sets that jobs, notebooks and studies can use by name. `mrlab datasets list` shows them.
# To add your own, give a name, a kind (text or graph) and one of path, url and generator:
#
#   reviews:
#     kind: text
#     path: ../data/reviews.csv     # relative to this file
#     options: {id_column: review_id, text_column: body}
version: 1
datasets:
  # The inputs of a Hadoop course project on Jaccard similarity.
  jaccard-small:
    kind: text
    description: 50 generated documents of 200 words, on 8 topics
    generator: jaccard
    size: small
  jaccard-medium:
    kind: text
    description: 100 generated documents of 400 words, on 8 topics
    generator: jaccard
    size: medium
  jaccard-large:
    kind: text
    description: 150 generated documents of 800 words, on 8 topics
    generator: jaccard
    size: large

  # Real data from the running Python's standard library (Python Software Foundation License).
  python-docs:
    kind: text
    description: The help topics of the Python language, a file each
    generator: python_docs
  python-imports:
    kind: graph
    description: Which modules of Python's standard library import which
    generator: python_imports

  # Generated at any scale, from a seed.
  books-small:
    kind: text
    description: 20 generated books of about 10,000 words, a file each
    generator: books
    scale: 0.04
    length: 10000
  books-medium:
    kind: text
    description: 150 generated books of about 10,000 words, a file each
    generator: books
    scale: 0.3
    length: 10000
  books-large:
    kind: text
    description: 800 generated books of about 10,000 words, a file each
    generator: books
    scale: 1.6
    length: 10000
  documents-small:
    kind: text
    description: 500 generated one-line documents, a tenth of them near-duplicates
    generator: documents
    scale: 0.025
  documents-medium:
    kind: text
    description: 5,000 generated one-line documents, a tenth of them near-duplicates
    generator: documents
    scale: 0.25
  documents-large:
    kind: text
    description: 30,000 generated one-line documents, a tenth of them near-duplicates
    generator: documents
    scale: 1.5
  web-small:
    kind: graph
    description: A generated web graph of about 25,000 links
    generator: web
    scale: 0.002
  web-medium:
    kind: graph
    description: A generated web graph of about 400,000 links
    generator: web
    scale: 0.03
  web-large:
    kind: graph
    description: A generated web graph of about 3 million links
    generator: web
    scale: 0.2
  social-small:
    kind: graph
    description: Generated friend lists of 2,000 users
    generator: social
    scale: 0.004
  social-medium:
    kind: graph
    description: Generated friend lists of 30,000 users
    generator: social
    scale: 0.06
  social-large:
    kind: graph
    description: Generated friend lists of 250,000 users
    generator: social
    scale: 0.5

  # From Stanford's SNAP collection (Jure Leskovec and Andrej Krevl), checked against their node and edge counts.
  ca-grqc:
    kind: graph
    description: Co-authors of arXiv papers on general relativity (SNAP)
    url: https://snap.stanford.edu/data/ca-GrQc.txt.gz
    nodes: 5242
    edges: 28980
  email-eu-core:
    kind: graph
    description: Who wrote to whom in a European research institute (SNAP)
    url: https://snap.stanford.edu/data/email-Eu-core.txt.gz
    nodes: 1005
    edges: 25571
  p2p-gnutella08:
    kind: graph
    description: The Gnutella file-sharing network in August 2002 (SNAP)
    url: https://snap.stanford.edu/data/p2p-Gnutella08.txt.gz
    nodes: 6301
    edges: 20777
  wiki-vote:
    kind: graph
    description: Votes in Wikipedia's elections of administrators (SNAP)
    url: https://snap.stanford.edu/data/wiki-Vote.txt.gz
    nodes: 7115
    edges: 103689
  web-stanford:
    kind: graph
    description: Links between Stanford's web pages in 2002 (SNAP)
    url: https://snap.stanford.edu/data/web-Stanford.txt.gz
    nodes: 281903
    edges: 2312497
  web-google:
    kind: graph
    description: The web graph of Google's 2002 programming contest (SNAP)
    url: https://snap.stanford.edu/data/web-Google.txt.gz
    nodes: 875713
    edges: 5105039
  cs246-friends:
    kind: graph
    description: Friend lists of 49,995 LiveJournal users (Stanford CS246)
    url: http://snap.stanford.edu/class/cs246-data/hw1q1.zip
    member: soc-LiveJournal1Adj.txt
    nodes: 49995
    edges: 661596

  # Project Gutenberg asks programs to use its mirrors.
  gutenberg:
    kind: text
    description: 16 English classics from Project Gutenberg, read without their licence text
    options: {strip_gutenberg: true}
    url:
      austen-emma.txt: https://gutenberg.pglaf.org/cache/epub/158/pg158.txt
      austen-pride-and-prejudice.txt: https://gutenberg.pglaf.org/cache/epub/1342/pg1342.txt
      carroll-alice-in-wonderland.txt: https://gutenberg.pglaf.org/cache/epub/11/pg11.txt
      carroll-through-the-looking-glass.txt: https://gutenberg.pglaf.org/cache/epub/12/pg12.txt
      conrad-heart-of-darkness.txt: https://gutenberg.pglaf.org/cache/epub/219/pg219.txt
      dickens-a-tale-of-two-cities.txt: https://gutenberg.pglaf.org/cache/epub/98/pg98.txt
      dickens-great-expectations.txt: https://gutenberg.pglaf.org/cache/epub/1400/pg1400.txt
      doyle-adventures-of-sherlock-holmes.txt: https://gutenberg.pglaf.org/cache/epub/1661/pg1661.txt
      melville-moby-dick.txt: https://gutenberg.pglaf.org/cache/epub/2701/pg2701.txt
      shakespeare-romeo-and-juliet.txt: https://gutenberg.pglaf.org/cache/epub/1513/pg1513.txt
      stevenson-treasure-island.txt: https://gutenberg.pglaf.org/cache/epub/120/pg120.txt
      stoker-dracula.txt: https://gutenberg.pglaf.org/cache/epub/345/pg345.txt
      twain-huckleberry-finn.txt: https://gutenberg.pglaf.org/cache/epub/76/pg76.txt
      twain-tom-sawyer.txt: https://gutenberg.pglaf.org/cache/epub/74/pg74.txt
      wells-the-time-machine.txt: https://gutenberg.pglaf.org/cache/epub/35/pg35.txt
      wells-the-war-of-the-worlds.txt: https://gutenberg.pglaf.org/cache/epub/36/pg36.txt
