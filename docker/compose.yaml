# The daemon beside the official Neo4j image. See docs/running.md.
name: everwhen

services:
  neo4j:
    image: neo4j:2026.08.1
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${EVERWHEN_NEO4J_PASSWORD:?set it to a password of at least 8 characters, without a slash}
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
    volumes:
      - graph:/data
    healthcheck:
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"
      interval: 30s
      timeout: 20s
      retries: 5
      start_period: 120s

  everwhen:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      EVERWHEN_NEO4J_URI: bolt://neo4j:7687
      # Only this daemon can reach it, so every project may go there.
      EVERWHEN_NEO4J_PRIVATE_URI: bolt://neo4j:7687
      EVERWHEN_NEO4J_PASSWORD: ${EVERWHEN_NEO4J_PASSWORD:?}
      EVERWHEN_DAEMON_ALLOWED_HOSTS: ${EVERWHEN_DAEMON_ALLOWED_HOSTS:-everwhen}
    ports:
      - 127.0.0.1:7690:7690
    volumes:
      - home:/data
      - cache:/cache

volumes:
  graph:
  home:
  cache:
