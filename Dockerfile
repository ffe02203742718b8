# One image for every service of docker-compose.yml.
FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless maven procps \
    && rm -rf /var/lib/apt/lists/*

COPY . /usr/src/mrlab
RUN pip install --no-cache-dir /usr/src/mrlab

# On Linux, give the id of the project folder's owner, so that JupyterLab can save there.
ARG UID=1000
RUN useradd --create-home --non-unique --uid "$UID" mrlab \
    && install --directory --owner mrlab /srv/mrlab /srv/mrlab/hdfs /srv/project
USER mrlab

# A first start fetches Hadoop and archives its classes, so that no container has to.
RUN export MRLAB_CLUSTER_DIR=/tmp/first-start \
    && mrlab cluster up \
    && mrlab cluster down \
    && rm -rf /tmp/first-start ~/.m2
