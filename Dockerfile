FROM astral/uv:0.12.21 AS uv

FROM node:24.16.0-trixie AS build
WORKDIR /usr/src/sluice
COPY . .
RUN npm run prepare \
  && npm ci --omit=dev --ignore-scripts \
  && mv node_modules build/package/ \
  && npm --prefix build/package/node_modules/re2 run install

FROM node:24.16.0-trixie-slim
# A worker asks npm and uv which registry a local server's package comes from.
COPY --from=uv /uv /usr/local/bin/uv
COPY --from=build /usr/src/sluice/build/package /opt/sluice
COPY deploy/sluice /usr/local/bin/sluice

# All state is in MongoDB and Temporal. Only /tmp has to be writable.
ENV NODE_ENV=production HOME=/tmp SLUICE_HOST=0.0.0.0
USER 1000:1000
WORKDIR /tmp
EXPOSE 8420
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["node", "--eval", \
  "fetch(`http://127.0.0.1:${process.env.SLUICE_PORT || 8420}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["sluice"]
CMD ["start"]
