# In this folder:
#   docker compose run --rm pinchbot onboard
#   docker compose up --detach
name: pinchbot

services:
  pinchbot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: pinchbot
    restart: unless-stopped
    # Reaps what commands and the browser leave behind.
    init: true
    environment:
      PINCHBOT_LOG_FORMAT: json
    volumes:
      - home:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
      # The sandbox for commands, and Chromium's own, need these three, which weaken the container itself.
      # - seccomp=unconfined
      # - apparmor=unconfined
      # - systempaths=unconfined
    logging:
      driver: local

volumes:
  home:
