# Three nodes on one PostgreSQL. In this folder, with POSTGRES_PASSWORD (letters and digits) set in a .env file:
#   docker compose --file cluster.compose.yaml run --rm pinchbot onboard
#   docker compose --file cluster.compose.yaml up --detach
name: pinchbot

services:
  pinchbot:
    extends:
      file: compose.yaml
      service: pinchbot
    environment:
      DATABASE_URL: postgres://pinchbot:${POSTGRES_PASSWORD:?set it in .env}@postgres/pinchbot
      PINCHBOT_LOCAL: /tmp/node
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 20s
    deploy:
      replicas: 3

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pinchbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that makes a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pinchbot]
      interval: 2s
      retries: 30
    logging:
      driver: local

volumes:
  home:
  database:
