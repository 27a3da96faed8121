# Sluice on one machine: run deploy/write-env once, then `docker compose up --detach --wait`.
# docs/deployment.md has the rest.
name: sluice

x-sluice: &sluice
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  stop_grace_period: 75s
  # Any further setting, such as SLUICE_ADMIN_TOKEN or OTEL_EXPORTER_OTLP_ENDPOINT.
  env_file:
    - { path: sluice.env, required: false }
  environment:
    SLUICE_PORT: '8420'
    SLUICE_PUBLIC_URL: ${SLUICE_PUBLIC_URL:?run deploy/write-env}
    SLUICE_SECRET_KEY: ${SLUICE_SECRET_KEY:?run deploy/write-env}
    # Longer than a connector's default timeout, and shorter than stop_grace_period.
    SLUICE_DRAIN_S: '65'
    SLUICE_SANDBOX_DRIVER: docker
    MONGODB_URI: mongodb://sluice:${MONGODB_PASSWORD:?run deploy/write-env}@mongodb:27017/sluice?authSource=admin&replicaSet=sluice
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: sluice
    SLUICE_TEMPORAL_UI_URL: http://127.0.0.1:${TEMPORAL_UI_PORT:-8233}
  depends_on:
    mongodb: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }

x-probe: &probe
  interval: 10s
  timeout: 10s
  start_period: 2m

services:
  api:
    <<: *sluice
    command: [start, --role, api]
    ports: ['${SLUICE_PORT:-8420}:8420']

  worker:
    <<: *sluice
    # Each replica tells the others its own address, at which they reach its sandboxes.
    entrypoint:
      - sh
      - -c
      - SLUICE_SANDBOX_HOST=$$(hostname -i | cut -d ' ' -f 1) exec sluice "$$@"
      - sh
    command: [start, --role, worker]
    volumes: ['/var/run/docker.sock:/var/run/docker.sock']
    group_add: ['${DOCKER_GID:?run deploy/write-env}']

  mongodb:
    image: mongo:8.0.23
    restart: unless-stopped
    user: mongodb
    stop_grace_period: 30s
    # A replica set with passwords wants a key for its members. With one member, any will do.
    command:
      - sh
      - -ec
      - |
        umask 077
        head -c 48 /dev/urandom | base64 > /tmp/members.key
        exec docker-entrypoint.sh mongod --replSet sluice --keyFile /tmp/members.key --bind_ip_all --quiet
    environment:
      MONGO_INITDB_ROOT_USERNAME: sluice
      MONGO_INITDB_ROOT_PASSWORD: ${MONGODB_PASSWORD:?run deploy/write-env}
      # Without this, MongoDB 8.0 stops at start on some Linux kernels.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    volumes: ['mongodb:/data/db']
    healthcheck:
      <<: *probe
      # The first check also makes the one-member replica set.
      test:
        - CMD
        - mongosh
        - --quiet
        - mongodb://mongodb:27017/admin?directConnection=true
        - --eval
        - |
          db.auth('sluice', process.env.MONGO_INITDB_ROOT_PASSWORD);
          if (!db.hello().setName) rs.initiate({ _id: 'sluice', members: [{ _id: 0, host: 'mongodb:27017' }] });
          quit(db.hello().isWritablePrimary ? 0 : 1);

  postgres:
    image: postgres:16.14-trixie
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/write-env}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      <<: *probe
      # Over TCP, since the image's first, passing server listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: '5432'
      SQL_USER: temporal
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/write-env}
    command:
      - sh
      - -ec
      - |
        migrate() {
          temporal-sql-tool --db "$$1" create
          temporal-sql-tool --db "$$1" setup-schema --version 0.0
          temporal-sql-tool --db "$$1" update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: '5432'
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?run deploy/write-env}
      BIND_ON_IP: 0.0.0.0
      # Its parts are all in this container, whose address changes with each start.
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
      LOG_LEVEL: warn
    configs:
      - { source: temporal-dynamic, target: /etc/temporal/dynamic.yaml }
    healthcheck:
      <<: *probe
      test: [CMD, nc, -z, 127.0.0.1, '7233']
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - sh
      - -c
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe --namespace sluice && exit
          temporal operator namespace create --namespace sluice --retention 168h || sleep 2
        done
        exit 1
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: sluice
      # It has no sign-in, so it only shows, and only to this machine.
      TEMPORAL_DISABLE_WRITE_ACTIONS: 'true'
    ports: ['127.0.0.1:${TEMPORAL_UI_PORT:-8233}:8080']
    healthcheck:
      <<: *probe
      test: [CMD, nc, -z, 127.0.0.1, '8080']
    depends_on:
      temporal: { condition: service_healthy }

configs:
  # Temporal does not start without this file.
  temporal-dynamic:
    content: '{}'

volumes:
  mongodb:
  postgres:
