package main

import (
	"testing"

	"github.com/cellarledger/cellarledger/internal/servers/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }
