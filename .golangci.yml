version: "2"

run:
  timeout: 10m
  allow-parallel-runners: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars

  exclusions:
    presets: [std-error-handling] # Close, Flush, Remove and printing
    rules:
      - {path: internal/base/vocabulary/(words|notes).go, linters: [misspell]} # They are in six languages.

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point to the core. Tests may reach further, for servers and fixtures.
    depguard:
      rules:
        schemas:
          files: ["${base-path}/schemas/**", "!$test"]
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: schemas imports nothing of ours}
        ledger:
          list-mode: lax
          files: ["${base-path}/ledger/**", "!$test"]
          allow:
            - github.com/cellarledger/cellarledger/ledger
            - github.com/cellarledger/cellarledger/schemas
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: ledger imports only schemas}
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**", "!$test"]
          allow:
            - github.com/cellarledger/cellarledger/internal/base
            - github.com/cellarledger/cellarledger/ledger$
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: "base knows only the ledger's types"}
        capture:
          list-mode: lax
          files: ["${base-path}/capture/**", "!$test", "!**/conformance/**"]
          allow:
            - github.com/cellarledger/cellarledger/capture
            - github.com/cellarledger/cellarledger/internal/base
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: "capture knows nothing of wine"}
        translate:
          list-mode: lax
          files: ["${base-path}/translate/**", "!$test"]
          allow:
            - github.com/cellarledger/cellarledger/capture$
            - github.com/cellarledger/cellarledger/ledger$
            - github.com/cellarledger/cellarledger/translate
            - github.com/cellarledger/cellarledger/internal/base
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: "translate imports only the types of capture and ledger"}
        pure:
          files: ["${base-path}/translate/**", "!$test"]
          deny:
            - {pkg: os, desc: translate does no I/O}
            - {pkg: net, desc: translate does no I/O}
            - {pkg: database/sql, desc: translate does no I/O}
            - {pkg: math/rand, desc: a replay must give the same events}
            - {pkg: crypto/rand, desc: a replay must give the same events}
        sink:
          list-mode: lax
          files: ["${base-path}/sink/**", "!$test"]
          allow:
            - github.com/cellarledger/cellarledger/ledger
            - github.com/cellarledger/cellarledger/schemas
            - github.com/cellarledger/cellarledger/sink
            - github.com/cellarledger/cellarledger/internal/base
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: "sink imports only ledger and its schemas"}
        config:
          list-mode: lax
          files: ["${base-path}/internal/config/**", "!$test"]
          allow:
            - github.com/cellarledger/cellarledger/translate/mapping
            - github.com/cellarledger/cellarledger/internal/base
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: "config only parses; site opens what it names"}
        projection:
          list-mode: lax
          files: ["${base-path}/internal/projection/**", "!$test"]
          allow:
            - github.com/cellarledger/cellarledger/ledger
            - github.com/cellarledger/cellarledger/sink$
            - github.com/cellarledger/cellarledger/internal/base
            - github.com/cellarledger/cellarledger/internal/projection
          deny:
            - {pkg: github.com/cellarledger/cellarledger, desc: "the projection knows only the log"}
        bridge:
          files: ["${base-path}/internal/bridge/**", "${base-path}/internal/site/**", "!$test"]
          deny:
            - {pkg: github.com/cellarledger/cellarledger/internal/render, desc: the writer neither asks nor shows}
            - {pkg: github.com/cellarledger/cellarledger/internal/query, desc: the writer neither asks nor shows}
            - {pkg: github.com/cellarledger/cellarledger/internal/server, desc: the writer neither asks nor shows}
        query:
          files: ["${base-path}/internal/query/**", "${base-path}/internal/review/**", "${base-path}/internal/render/**", "!$test"]
          deny:
            - {pkg: github.com/cellarledger/cellarledger/internal/server, desc: a question is the same on every surface}
        surfaces:
          files: ["${base-path}/internal/server/api/**", "${base-path}/internal/server/mcp/**", "!$test"]
          deny:
            - {pkg: github.com/cellarledger/cellarledger/internal/query/, desc: ask through package query}
        shipped:
          files: ["$all", "!$test", "!**/*test/**", "!**/conformance/**"]
          deny:
            - {pkg: testing, desc: only tests and packages named like servertest may import it}
            - {pkg: github.com/testcontainers, desc: it must never be linked into cellar}
            - {pkg: github.com/cellarledger/cellarledger/internal/dev/servers/servertest, desc: use internal/dev/servers outside tests}
