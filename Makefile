# The Kubernetes version for the demo and the tests, as in
# "make test KUBE_VERSION=1.30.3". Left empty, it is whatever is installed, or
# else 1.34.3.
KUBE_VERSION ?=
export KUBE_VERSION

PACKAGES ?= ./...
GOLANGCI_LINT ?= golangci-lint

.PHONY: help build demo test lint

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build the static binary bin/kamend
	CGO_ENABLED=0 go build -o bin/kamend ./cmd/kamend

demo: build ## Open kamend on a throwaway cluster with a sample shop
	CGO_ENABLED=0 go run ./cmd/sandbox -- bin/kamend

# The programs are installed first, as go test would hide the progress. Results
# are never cached, as Go cannot know that they depend on the server.
test: ## Run every test, against a real API server
	go run ./cmd/internal/install
	go test -count=1 -timeout=30m $(PACKAGES)

lint: ## Run go vet and golangci-lint
	go vet $(PACKAGES)
	$(GOLANGCI_LINT) run $(PACKAGES)
