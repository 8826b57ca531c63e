GOLANGCI_VERSION := 2.12.2
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/assort-tools
GOLANGCI_PREFIX := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)
GOLANGCI := "$(GOLANGCI_PREFIX)/bin/golangci-lint"
REDIS_PREFIX := $(TOOLS)/redis

PACKAGES ?= ./...
TESTFLAGS ?=

export CGO_ENABLED ?= 0

.DEFAULT_GOAL := help
.PHONY: help build demo ui client test test-go test-ui lint lint-go lint-ui fmt linter redis

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/assort
	CGO_ENABLED=0 go build -trimpath -o bin/assort ./cmd/assort

demo: build ## Build, then serve a generated shop
	bin/assort demo

ui: client ## Build the web UI into web/ui/dist, which is committed
	cd web/ui && npm run --silent build

client: web/ui/node_modules/.package-lock.json ## Generate the UI's client from the OpenAPI document
	cd web/ui && npm run --silent client

web/ui/node_modules/.package-lock.json: web/ui/package-lock.json
	cd web/ui && npm ci --ignore-scripts --no-audit --no-fund

test: test-go test-ui ## Run every test

test-go: redis ## Test on fresh embedded engines; narrow with PACKAGES=./rule/... TESTFLAGS='-run Parse'
	PATH="$$PATH:$(REDIS_PREFIX)/bin" go run ./internal/enginetest/with-engines go test -count=1 -timeout 30m $(TESTFLAGS) $(PACKAGES)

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

redis:
	@command -v redis-server >/dev/null || [ -x "$(REDIS_PREFIX)/bin/redis-server" ] || \
		micromamba create --yes --quiet --prefix "$(REDIS_PREFIX)" --override-channels --channel conda-forge redis-server || \
		{ echo "The tests need redis-server; install it, or micromamba." >&2; exit 1; }
