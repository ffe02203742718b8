# From the project's root: conda env create --file environment.yml
name: mrlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - openjdk=17  # Java and Maven are for `mrlab cluster`; Hadoop 3.4 fails on Java 25
  - maven
  - pip:  # mrjob is not on conda-forge, and this way the versions are the tested ones
      - --constraint requirements.lock
      - --editable .[test]
