# Sluice builds this on first use. By hand: docker build -f runner/Dockerfile -t mcp-stdio-runner .
FROM astral/uv:0.12.21 AS uv

FROM node:24.16-trixie-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends busybox-static ca-certificates git python3 \
  && rm -rf /var/lib/apt/lists
COPY --from=uv /uv /usr/local/bin/uv

COPY core/json /usr/src/sluice/core/json
COPY runner /usr/src/sluice/runner
# A new volume takes its owner and content from the folder that it is mounted on.
RUN node --no-warnings /usr/src/sluice/runner/pack.ts /opt/sluice \
  && mkdir /opt/package /opt/sluice-shared \
  && cp /usr/bin/busybox /opt/sluice-shared/ \
  && chown 1000:1000 /opt/package /opt/sluice-shared

USER 1000:1000
WORKDIR /tmp
ENTRYPOINT ["node", "--max-semi-space-size=1", "--no-turbofan", "--no-maglev-inlining", "--single-threaded", \
  "--expose-gc", "/opt/sluice/runner/main.mjs"]
