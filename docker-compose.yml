# The same Neo4j, with the same safe settings, as cisgraph's managed server. See docs/server.md.
services:
  neo4j:
    image: neo4j:2026.08.1-community
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
    stop_grace_period: 5m
    environment:
      NEO4J_AUTH: neo4j/${CISGRAPH_PASSWORD:?choose a password of at least 8 characters}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline';
        frame-ancestors 'none'; connect-src 'self' ws://127.0.0.1:7687 ws://localhost:7687
        http://127.0.0.1:7687 http://localhost:7687
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_browser_post__connect__cmd: "config autoComplete: false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_server_memory_heap_max__size: ${CISGRAPH_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${CISGRAPH_PAGE_CACHE:-2g}

volumes:
  data:
