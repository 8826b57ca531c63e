# Untested: see docs/operations.md.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=${VERSION}" -o /assort ./cmd/assort

# With npm and glibc, the image can also run the embedded ClickHouse.
FROM node:24-bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o node -g node /shop /shop/.assort
COPY --from=build /assort /usr/local/bin/assort
USER node
WORKDIR /shop
ENV ASSORT_CACHE=/shop/.assort/engines
VOLUME /shop/.assort
EXPOSE 8080
HEALTHCHECK --start-period=2m CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then(r => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["assort"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
