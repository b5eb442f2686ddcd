package main

import (
	"testing"

	"github.com/cellarledger/cellarledger/internal/query/sql"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestMain(m *testing.M) {
	sql.Work()
	servertest.Main(m)
}
