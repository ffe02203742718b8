# JupyterLab on a Hadoop cluster:
#   docker compose up -d --scale worker=3
#   docker compose exec jupyter jupyter server list    (the address to open, with its token)
# Outside a checkout of mrlab, set MRLAB_SOURCE to one, or to its git URL, for the first build.

x-mrlab: &mrlab
  image: mrlab:0.3.0
  pull_policy: never
  init: true
  networks: [hadoop]
  environment:
    HADOOP_HOME: /srv/mrlab/hadoop
    MRLAB_CLUSTER_DIR: /srv/mrlab
    MRLAB_CLUSTER_SUBNET: &subnet ${MRLAB_SUBNET:-172.29.87.0/24}
    # Each worker offers this share of the machine: a third, by default.
    MRLAB_CLUSTER_NODES: ${MRLAB_NODES:-3}

x-patience: &patience
  interval: 10s
  timeout: 10s
  start_period: 90s

services:
  namenode:
    <<: *mrlab
    build:
      context: ${MRLAB_SOURCE:-.}
      args:
        UID: ${MRLAB_UID:-1000}
    command: [python, -m, mrlab.cluster.container, namenode]
    hostname: namenode
    ports: ["127.0.0.1:9870:9870"]
    volumes: ["names:/srv/mrlab/hdfs"]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import socket; socket.create_connection(('namenode', 8020))"]

  resourcemanager:
    <<: *mrlab
    command: [python, -m, mrlab.cluster.container, resourcemanager]
    hostname: resourcemanager
    ports: ["127.0.0.1:8088:8088"]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import socket; socket.create_connection(('resourcemanager', 8032))"]

  worker:
    <<: *mrlab
    command: [python, -m, mrlab.cluster.container, worker]
    volumes: ["blocks:/srv/mrlab/hdfs"]
    depends_on:
      namenode: {condition: service_healthy}
      resourcemanager: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, mrlab, cluster, status]

  jupyter:
    <<: *mrlab
    command: [python, -m, mrlab.cluster.container, client, jupyter, lab, --ip=0.0.0.0, --no-browser]
    hostname: jupyter
    working_dir: /srv/project
    ports: ["127.0.0.1:8888:8888"]
    volumes: [".:/srv/project"]
    depends_on:
      worker: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8888/api')"]

networks:
  hadoop:
    # Docker puts the network's name into host names, where Java refuses the default name's underscore.
    name: ${MRLAB_NETWORK:-mrlab-hadoop}
    ipam:
      config:
        - subnet: *subnet

volumes:
  names:
  blocks:
