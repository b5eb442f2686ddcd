export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
SERVERS := bin/servers

.PHONY: help build demo test test-matrix lint kafka bench fidelity $(SERVERS)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' Makefile

build: ## Build bin/cellar
	go build -ldflags '-X main.version=$(VERSION)' -o bin/cellar ./cmd/cellar

demo: build ## Run a database, a simulated cellar app and the bridge until Ctrl-C
	@exec bin/cellar demo

test: $(SERVERS) ## Get the servers and run the tests
	$(SERVERS) install
	go test -timeout 30m ./...

test-matrix: ## Run the tests on the oldest and newest databases too
	CELLAR_TEST_MATRIX=1 $(MAKE) test

lint: $(SERVERS) ## Check the Go code, the Python example and compose.yaml
	go vet ./...
	lint=$$($(SERVERS) program golangci-lint=2.12.2) && "$$lint" run
	python=$$($(SERVERS) python .ci/lint-requirements.txt) && \
	example=$$($(SERVERS) python examples/python/requirements.txt) && \
	"$$python" -m ruff check examples/python && \
	"$$python" -m mypy --strict --python-executable "$$example" examples/python
	compose=$$($(SERVERS) program docker-compose) && "$$compose" config --quiet

kafka: $(SERVERS) ## Run Apache Kafka on KAFKA_PORT (9092) until Ctrl-C
	@exec $(SERVERS) kafka

bench: ## Time the bridge on a backlog, beside pg_recvlogical
	go run ./bench

fidelity: ## Score the ledger against what a simulated cellar really did
	go run ./bench/fidelity

$(SERVERS):
	@go build -o $@ ./internal/servers/cmd/servers
