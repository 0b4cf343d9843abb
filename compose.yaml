# NATS, the service and any number of workers. See docs/reference/deploying.md.
name: issue-fixer

x-issue-fixer: &issue-fixer
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 90s
  user: ${OWNER:?Set OWNER to the uid and gid that own the repository, such as 1000:1000}
  env_file: ${SECRETS_FILE:?Set SECRETS_FILE to the path of a file with the keys and tokens}
  environment:
    NATS_URL: nats://issue-fixer:${NATS_PASSWORD:?Set NATS_PASSWORD to the output of openssl rand -hex 24}@nats:4222
  depends_on:
    nats:
      condition: service_healthy
  cap_drop: [ALL]
  # Bubblewrap needs these to make user namespaces, mounts and a /proc. They weaken the container, not the sandbox.
  security_opt:
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

x-repository: &repository
  type: bind
  source: ${REPOSITORY:?Set REPOSITORY to the path of the checkout that has issue-fixer.yaml}
  target: /repository

services:
  nats:
    image: nats:2.12-alpine
    restart: unless-stopped
    command: [nats-server, --config, /etc/nats/issue-fixer.conf]
    configs:
      - source: nats
        target: /etc/nats/issue-fixer.conf
    volumes:
      - nats:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 2m

  serve:
    <<: *issue-fixer
    command: [serve]
    volumes:
      - *repository
      - state:/state
    ports:
      # For Jira's webhook, with `webhook: { host: 0.0.0.0, port: 8080 }`. Put a TLS proxy in front of it.
      - 127.0.0.1:8080:8080
      # For the dashboard, with `dashboard: { host: 0.0.0.0, port: 8081 }`.
      - 127.0.0.1:8081:8081

  worker:
    <<: *issue-fixer
    command: [worker]
    scale: ${WORKERS:-0}
    volumes:
      - *repository

configs:
  nats:
    content: |
      http: "127.0.0.1:8222"
      authorization { user: "issue-fixer", password: "${NATS_PASSWORD}" }
      jetstream {
        store_dir: "/data"
        # By default the limit follows the disk's free space at each start, and can fall below what is stored.
        max_file_store: 1125899906842624
        sync_interval: always
      }

volumes:
  nats:
  state:
