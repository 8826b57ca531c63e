GOLANGCI_VERSION := 2.12.2
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/assort-tools
GOLANGCI_PREFIX := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)
GOLANGCI := "$(GOLANGCI_PREFIX)/bin/golangci-lint"
REDIS_PREFIX := $(TOOLS)/redis
COMPOSE_PREFIX := $(TOOLS)/docker-compose
PROMTOOL_PREFIX := $(TOOLS)/promtool
REPLICATION_PREFIX := $(TOOLS)/replication
JAVA_PREFIX := $(TOOLS)/java
# Under root PostgreSQL runs as another user, who cannot enter root's home.
POSTGRES_PREFIX := $(if $(filter 0,$(shell id -u)),/var/cache/assort-tools,$(TOOLS))/postgresql
TEST_PATH := $(PATH):$(REDIS_PREFIX)/bin:$(POSTGRES_PREFIX)/bin:$(COMPOSE_PREFIX)/bin:$(PROMTOOL_PREFIX)/usr/bin:$(JAVA_PREFIX)/bin
# These are unpacked and never installed, so no service starts.
REPLICATION_PACKAGES := clickhouse-common clickhouse-server clickhouse-client libzookeeper-java libslf4j-java libdropwizard-metrics-java libsnappy-java libcommons-io-java
CONDA_CREATE := micromamba create --yes --quiet --override-channels --channel conda-forge --prefix

# What runs a second time, with the metadata in PostgreSQL: all tests of these packages but the slow ones that are about something else.
POSTGRES_PACKAGES := ./internal/meta ./internal/auth/... ./internal/webhook ./internal/audit ./olap/views ./pool ./pool/proposals ./live ./ingest
POSTGRES_SKIP := PlainModel|AfterAnyUpdates|MoreThan64Pools|LongListsWork|WhatABuildWouldGive|ABusyTag|HoweverTheReadingsArrive|WhileThePoolChurns

# The linter has vetted the code, and tests link faster without debugging symbols.
GO_TEST := go test -count=1 -timeout 30m -vet=off -ldflags=-w

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
PACKAGES ?= ./...
TESTFLAGS ?=

export CGO_ENABLED ?= 0
# Where Debian's ClickHouse and ZooKeeper are unpacked. Without apt, the one test that needs them skips.
export ASSORT_TEST_REPLICATION := $(if $(shell command -v apt-get),$(REPLICATION_PREFIX))
# With the flags that the binary is built with, everything is compiled once.
export GOFLAGS += -trimpath

.DEFAULT_GOAL := help
.PHONY: help build demo release ui client test test-go test-postgres test-ui lint lint-go lint-ui fmt linter test-tools

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/assort
	CGO_ENABLED=0 go build -o bin/assort ./cmd/assort

demo: build ## Build, then serve a generated shop
	bin/assort demo

release: ## Write an archive for each of PLATFORMS into dist; name it with VERSION=v1.2.3
	deploy/release.sh "$(or $(VERSION),$(shell git describe --tags --always --dirty))" $(PLATFORMS)

ui: client ## Build the web UI into web/ui/dist, which is committed
	cd web/ui && npm run --silent build

client: web/ui/node_modules/.package-lock.json ## Generate the UI's client from the OpenAPI document
	cd web/ui && npm run --silent client

web/ui/node_modules/.package-lock.json: web/ui/package-lock.json
	cd web/ui && npm ci --ignore-scripts --no-audit --no-fund

test: test-go test-postgres test-ui ## Run every test

test-go: test-tools ## Test on fresh embedded engines; narrow with PACKAGES=./rule/... TESTFLAGS='-run Parse'
	PATH="$(TEST_PATH)" go run ./internal/enginetest/with-engines $(GO_TEST) $(TESTFLAGS) $(PACKAGES)

test-postgres: test-tools ## Test what keeps metadata again, on PostgreSQL
	PATH="$(TEST_PATH)" ASSORT_TEST_METADATA=postgres go run ./internal/enginetest/with-engines \
		$(GO_TEST) $(TESTFLAGS) -skip '$(POSTGRES_SKIP)' $(POSTGRES_PACKAGES)

test-ui: client ## Test the UI, and then drive it in chromium on fresh embedded engines
	cd web/ui && npm test --silent
	go run ./internal/enginetest/with-engines npm --prefix web/ui run --silent browser

lint: lint-go lint-ui ## Check the code, its formatting and its layers

lint-go: linter
	$(GOLANGCI) run $(PACKAGES)

lint-ui: client
	cd web/ui && npm run --silent lint
	cd web/ui && npm run --silent build -- --logLevel warn --emptyOutDir --outDir node_modules/.cache/dist
	@diff -rq web/ui/dist web/ui/node_modules/.cache/dist || { echo "web/ui/dist is out of date; run make ui" >&2; exit 1; }

fmt: linter client ## Format the code
	$(GOLANGCI) fmt
	cd web/ui && npm run --silent fmt

linter:
	@if [ -x $(GOLANGCI) ]; then exit 0; fi; \
	echo "Installing golangci-lint $(GOLANGCI_VERSION) into $(GOLANGCI_PREFIX)"; \
	rm -rf "$(GOLANGCI_PREFIX)"; \
	if command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix "$(GOLANGCI_PREFIX)" \
			--override-channels --channel conda-forge golangci-lint=$(GOLANGCI_VERSION); \
	else \
		GOBIN="$(GOLANGCI_PREFIX)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION); \
	fi

# conda-forge's prometheus has no promtool, so that one is unpacked from Debian's.
test-tools: export PATH := $(TEST_PATH)
test-tools:
	@command -v redis-server >/dev/null || $(CONDA_CREATE) "$(REDIS_PREFIX)" redis-server || \
		{ echo "The tests need redis-server; install it, or micromamba." >&2; exit 1; }
	@command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || $(CONDA_CREATE) "$(POSTGRES_PREFIX)" postgresql || \
		{ echo "The tests need PostgreSQL 15 or later; install it, or micromamba." >&2; exit 1; }
	@command -v docker-compose >/dev/null || $(CONDA_CREATE) "$(COMPOSE_PREFIX)" docker-compose || \
		{ echo "The tests need docker-compose; install it, or micromamba." >&2; exit 1; }
	@command -v promtool >/dev/null || { mkdir -p "$(PROMTOOL_PREFIX)" && cd "$(PROMTOOL_PREFIX)" && \
		{ apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; } && dpkg -x prom*.deb . && rm prom*.deb; } || \
		{ echo "The tests need promtool, which comes with Prometheus; install it." >&2; exit 1; }
	@[ -z "$(ASSORT_TEST_REPLICATION)" ] || command -v java >/dev/null || $(CONDA_CREATE) "$(JAVA_PREFIX)" openjdk=17 || \
		{ echo "The tests need Java; install it, or micromamba." >&2; exit 1; }
	@[ -z "$(ASSORT_TEST_REPLICATION)" ] || [ -e "$(REPLICATION_PREFIX)/complete" ] || { mkdir -p "$(REPLICATION_PREFIX)" && cd "$(REPLICATION_PREFIX)" && \
		apt-get download -qq $(REPLICATION_PACKAGES) $$(apt-get install --simulate --no-install-recommends clickhouse-server clickhouse-client | \
			awk '$$1 == "Inst" && $$2 ~ /^lib/ { print $$2 }') && \
		for deb in *.deb; do dpkg -x "$$deb" . || exit 1; done && rm *.deb && touch complete; } || \
		{ echo "The tests unpack Debian's clickhouse-server and libzookeeper-java; run apt-get update, or make with ASSORT_TEST_REPLICATION= to do without." >&2; exit 1; }
