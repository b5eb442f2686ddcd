package main

import (
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }
