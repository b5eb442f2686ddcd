package web

import (
	"log/slog"
	"net/http"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/desk"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/sink"
)

// Site is what the page shows. Its parts remain the caller's to close.
type Site struct {
	Config *config.Config
	Log    sink.Log
	Store  *projection.Store
	Desk   *desk.Desk
	Logger *slog.Logger
}

// New returns the page, for mounting at /.
func New(Site) http.Handler { return http.NewServeMux() }
