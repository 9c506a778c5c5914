# From the repository's root, on any processor that Debian has:  docker build -f deploy/Dockerfile -t pinchbot .

FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --profile small --locked

# Not an empty base, since the assistant's commands need a shell.
FROM debian:bookworm-slim
# More programs for the assistant, such as "chromium curl ca-certificates".
ARG PACKAGES=""
RUN if [ -n "$PACKAGES" ]; then \
      apt-get update && apt-get install --yes --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists/*; \
    fi \
 && useradd --uid 10001 --user-group --no-create-home --home-dir /data pinchbot \
 && install -d -m 700 -o pinchbot -g pinchbot /data
COPY --from=build /source/target/small/pinchbot /usr/local/bin/

USER 10001:10001
ENV PINCHBOT_HOME=/data PINCHBOT_HEALTH=0.0.0.0:9090 LANG=C.UTF-8
VOLUME /data
EXPOSE 9090
# bash speaks enough HTTP for this, so the image needs no curl.
HEALTHCHECK CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/${PINCHBOT_HEALTH##*:} && printf 'GET /healthz HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3 && read -r _ status _ <&3 && [ \"$status\" = 200 ]"]
ENTRYPOINT ["pinchbot"]
CMD ["run"]
