# The Kubernetes version for the demo and the tests, as in
# "make test KUBE_VERSION=1.30.3". Left empty, it is whatever is installed, or
# else 1.34.3.
KUBE_VERSION ?=
export KUBE_VERSION

PACKAGES ?= ./...
# The packages that start goroutines of their own.
CONCURRENT = $(wildcard $(addprefix ./kubeops/,cluster listing store push edit history)) ./tui/...
GOLANGCI_LINT ?= golangci-lint
GORELEASER ?= goreleaser
# More flags, as in "make bench BENCH_FLAGS='-pods 1000 -runs 1'".
BENCH_FLAGS ?=
SNAPSHOT_FLAGS ?=

# These flags keep the binary under 40 MB: functions are packed closely, and calls
# are not inlined in code where little time is spent. INLINED takes back the
# packages that work on every field, line or row. Tests do not use the flags.
NOT_INLINED = . k8s.io/api k8s.io/client-go k8s.io/cli-runtime k8s.io/kube-openapi sigs.k8s.io/kustomize \
	github.com/google/cel-go cel.dev github.com/antlr4-go github.com/google/gnostic-models google.golang.org \
	github.com/fxamacker/cbor github.com/pelletier github.com/itchyny github.com/json-iterator github.com/spf13 \
	k8s.io/apimachinery k8s.io/klog sigs.k8s.io/structured-merge-diff golang.org/x/net golang.org/x/text \
	crypto/tls crypto/x509 net log text
INLINED = ./views $(addprefix ./kubeops/,change listing manifest object owners text textdiff tidy)
SMALL_GOFLAGS = $(shell go env GOFLAGS) $(NOT_INLINED:%=-gcflags=%/...=-l) $(INLINED:%=-gcflags=%=)
SMALL_LDFLAGS = -s -w -funcalign=4

.PHONY: help build demo test test-quick test-race lint bench screenshot completions snapshot

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build the static, stripped binary bin/kamend
	CGO_ENABLED=0 GOFLAGS='$(SMALL_GOFLAGS)' go build -ldflags '$(SMALL_LDFLAGS)' -o bin/kamend ./cmd/kamend

demo: build ## Open kamend on a throwaway cluster with an incident to solve
	CGO_ENABLED=0 go run ./cmd/sandbox --demo -- bin/kamend

# The programs are installed first, as go test would hide the progress. Results
# are never cached, as Go cannot know that they depend on the server.
test: ## Run every test, against a real API server
	go run ./cmd/internal/install
	go test -count=1 -timeout=60m $(PACKAGES)

test-quick: ## Run the tests that need no server
	go test -short $(PACKAGES)

test-race: ## Run the concurrent packages' tests under the race detector, which needs a C compiler
	go run ./cmd/internal/install
	CGO_ENABLED=1 go test -race -count=1 -timeout=60m $(CONCURRENT)

lint: ## Run go vet and golangci-lint
	go vet $(PACKAGES)
	$(GOLANGCI_LINT) run $(PACKAGES)

bench: build ## Measure kamend beside k9s and kubectl, on Linux
	go run ./cmd/bench $(BENCH_FLAGS) bin/kamend
	go test -run '^$$' -bench . ./kubeops/edit

screenshot: build ## Record the demo's incident as docs/incident.svg
	CGO_ENABLED=0 go build -o bin/screenshot ./cmd/screenshot
	CGO_ENABLED=0 go run ./cmd/sandbox --demo -- bin/screenshot "$(CURDIR)/bin/kamend" "$(CURDIR)/docs/incident.svg"

completions: build ## Write the shells' completion scripts to bin/completions
	mkdir -p bin/completions
	bin/kamend completion bash >bin/completions/kamend.bash
	bin/kamend completion zsh >bin/completions/_kamend
	bin/kamend completion fish >bin/completions/kamend.fish
	bin/kamend completion powershell >bin/completions/kamend.ps1

snapshot: ## Build the archives for every platform into dist, with goreleaser
	SMALL_GOFLAGS='$(SMALL_GOFLAGS)' SMALL_LDFLAGS='$(SMALL_LDFLAGS)' $(GORELEASER) release --snapshot --clean $(SNAPSHOT_FLAGS)
