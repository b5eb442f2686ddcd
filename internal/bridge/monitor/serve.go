package monitor

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/wait"
)

// listenEvery is how often an address that cannot be had is tried again.
const listenEvery = 2 * time.Second

// serve answers at /metrics until ctx ends. It waits for an address that is taken:
// mostly the bridge that this one displaces has it, and is about to stop.
func serve(ctx context.Context, address string, metrics http.Handler, log *slog.Logger) {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics)
	server := &http.Server{
		Handler: routes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 16 << 10,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	for told := ""; ; {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err == nil {
			log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
			told, err = "", server.Serve(listener)
		}
		if ctx.Err() == nil && err.Error() != told {
			told = err.Error()
			log.Warn("cannot serve metrics, and will keep trying; each bridge on a machine needs its own monitoring.metrics", "cause", err)
		}
		if wait.For(ctx, listenEvery) != nil {
			return
		}
	}
}
