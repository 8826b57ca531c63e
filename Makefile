GOLANGCI_VERSION := 2.12.2
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/assort-tools
GOLANGCI_PREFIX := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)
GOLANGCI := "$(GOLANGCI_PREFIX)/bin/golangci-lint"

PACKAGES ?= ./...
TESTFLAGS ?=

export CGO_ENABLED ?= 0

.DEFAULT_GOAL := help
.PHONY: help build demo test lint fmt linter

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-6s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/assort
	CGO_ENABLED=0 go build -trimpath -o bin/assort ./cmd/assort

demo: build ## Build, then serve a generated shop
	bin/assort demo

test: ## Test on fresh embedded engines; narrow with PACKAGES=./rule/... TESTFLAGS='-run Parse'
	go run ./internal/enginetest/with-engines go test -count=1 -timeout 30m $(TESTFLAGS) $(PACKAGES)

lint: linter ## Check the code, its formatting and its layers
	$(GOLANGCI) run $(PACKAGES)

fmt: linter ## Format the code
	$(GOLANGCI) fmt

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
