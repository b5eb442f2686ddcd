package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/server"
	"github.com/cellarledger/cellarledger/internal/site"
)

func (a *app) serveCommand() *cobra.Command {
	var flags listenFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web page, the HTTP API and MCP",
		Long: `Serve the web page at /, the HTTP API under /api/v1 and MCP at /mcp, until Ctrl-C.
It needs no source, and the bridge may be running or not. All but /healthz and
/readyz take a token, which ` + "`cellar token create`" + ` makes.`,
		Example: `  cellar serve
  cellar serve --listen 0.0.0.0:8443 --tls-cert cellar.crt --tls-key cellar.key`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withSite(func(s *site.Site) error { return a.serve(cmd.Context(), s, flags, func() {}) })
		},
	}
	flags.addTo(cmd, "8420")
	return cmd
}

// listenFlags say where and how to serve.
type listenFlags struct{ server.Options }

func (f *listenFlags) addTo(cmd *cobra.Command, listen string) {
	flags := cmd.Flags()
	flags.StringVar(&f.Listen, "listen", listen, "serve on this `[HOST:]PORT`; without a host, to this machine only")
	flags.StringVar(&f.CertFile, "tls-cert", "", "serve HTTPS with the certificate in this PEM `FILE`")
	flags.StringVar(&f.KeyFile, "tls-key", "", "the PEM `FILE` of that certificate's key")
	flags.BoolVar(&f.PlainHTTP, "plain-http", false, "serve other machines without TLS, as behind a proxy")
	flags.StringSliceVar(&f.Hosts, "allow-host", nil, "also answer to this host `NAME`")
}

func (*listenFlags) given(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"listen", "tls-cert", "tls-key", "plain-http", "allow-host"}, cmd.Flags().Changed)
}

func (a *app) serve(ctx context.Context, s *site.Site, flags listenFlags, ready func()) error {
	if err := flags.Check(); err != nil {
		return mistake.Wrong("%w", err)
	}
	flags.Site, flags.Version = s, describeVersion()
	flags.Ready = func(url string) {
		a.log.Info("serving the web page, /api/v1 and /mcp", "url", url)
		ready()
	}
	return server.Serve(ctx, flags.Options)
}

// runAndServe starts the bridge only once it listens, so that a run which cannot
// does not displace a healthy one. When either ends, so does the other.
func (a *app) runAndServe(ctx context.Context, flags listenFlags, options bridge.Options) error {
	return a.withSite(func(s *site.Site) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		both, ctx := errgroup.WithContext(ctx)
		both.Go(func() error {
			return a.serve(ctx, s, flags, func() {
				both.Go(func() error {
					defer stop()
					return a.runBridge(ctx, s.Config, options)
				})
			})
		})
		return both.Wait()
	})
}
