export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
SERVERS := bin/servers
TEST_TIMEOUT := 30m
SEED := 1
FUZZTIME := 20000x

.PHONY: help build lake spark demo test quick race test-matrix dist lint kafka bench fidelity chaos fuzz $(SERVERS)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' Makefile

build: ## Build bin/cellar
	go build -ldflags '-X main.version=$(VERSION)' -o bin/cellar ./cmd/cellar

lake: ## Build bin/cellar-lake
	go build -ldflags '-X main.version=$(VERSION)' -o bin/cellar-lake ./cmd/cellar-lake

demo: build ## Run a simulated cellar with the bridge and the web page, until Ctrl-C
	@exec bin/cellar demo

test: $(SERVERS) ## Get the servers and run the tests
	$(SERVERS) install
	go test -vet=off -timeout $(TEST_TIMEOUT) ./...

quick: ## Run the tests that need no server, in under a minute
	go test -vet=off ./ledger ./translate/... ./internal/base/... ./internal/config ./internal/query/... ./internal/review/... ./internal/render ./internal/server

race: ## Run the tests of the bridge, the sinks and the server under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -vet=off -race -timeout $(TEST_TIMEOUT) ./internal/bridge/... ./sink/... ./internal/server/...
	CGO_ENABLED=1 go test -vet=off -race ./internal/dev/sim/crash -seeds 30

test-matrix: ## Run every test on every database and storage, the oldest and newest too
	CELLAR_TEST_MATRIX=1 $(MAKE) test TEST_TIMEOUT=4h

dist: ## Build release archives for PLATFORMS into dist/
	go run ./internal/dev/dist -version '$(VERSION)' $(PLATFORMS)

# check_python lints a folder, and checks its types against its requirements.txt.
check_python = python=$$($(SERVERS) python .ci/lint-requirements.txt) && \
	packages=$$($(SERVERS) python $(1)/requirements.txt) && \
	"$$python" -m ruff check $(1) && \
	"$$python" -m mypy --strict --python-executable "$$packages" $(1)

spark: $(SERVERS) ## Run the Spark example on real Spark and Kafka, and check its sums
	CELLAR_TEST_SPARK=1 go test -count 1 -timeout 30m -v ./examples/spark
	$(call check_python,examples/spark)

# The linter's cache names files by their full path, so checkouts cannot share one.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: $(SERVERS) ## Check the Go code, the Python code and compose.yaml
	go vet ./...
	lint=$$($(SERVERS) program golangci-lint=2.12.2) && "$$lint" run
	$(call check_python,examples/python)
	$(call check_python,examples/mcp)
	$(call check_python,examples/tryton)
	$(call check_python,cmd/cellar-lake/testdata)
	@# Spark is too large a download for this, so only `make spark` checks against its types.
	python=$$($(SERVERS) python .ci/lint-requirements.txt) && \
	"$$python" -m ruff check examples/spark && \
	"$$python" -m mypy --strict --ignore-missing-imports examples/spark
	compose=$$($(SERVERS) program docker-compose) && "$$compose" config --quiet

kafka: $(SERVERS) ## Run Apache Kafka on KAFKA_PORT (9092) until Ctrl-C
	@exec $(SERVERS) kafka

bench: ## Time the bridge against Debezium, and the answers and the desk work of a large cellar
	@status=0; for bench in bench bench/answers bench/desk; do go run ./$$bench || status=1; done; exit $$status

fidelity: ## Score the ledger against what a simulated cellar really did
	go run ./bench/fidelity

chaos: $(SERVERS) ## Inject over 1,000 faults into real processes; PAIR=mysql-kafka runs one pair
	$(SERVERS) install
	go test -vet=off -count 1 -timeout 2h -parallel 4 -v -run 'Chaos/$(PAIR)' ./e2e/chaos -full -seed $(SEED)

fuzz: ## Run each fuzz test on 20,000 inputs, or for FUZZTIME=1m
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		echo "$$name in $$file"; \
		go test -vet=off -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x "$${file%/*}" || exit; \
	done

$(SERVERS):
	@go build -o $@ ./internal/dev/servers/cmd/servers
