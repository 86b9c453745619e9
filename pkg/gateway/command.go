package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
)

// NewDashboardCommand returns `karmada-prism dashboard`.
func NewDashboardCommand() *cobra.Command {
	var address, upstream, kubeconfig string
	cmd := &cobra.Command{
		Use:   "dashboard --upstream=URL --kubeconfig=FILE",
		Short: "Serve the Karmada dashboard with Prism's page added",
		Long: `Pass the Karmada dashboard through with a link to Prism added, serve Prism's
page at /prism/, and forward /apis/karmada-prism.io/ to the Karmada API server
with the browser's own token.`,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := url.Parse(upstream)
			if err != nil || target.Host == "" || (target.Scheme != "http" && target.Scheme != "https") {
				return fmt.Errorf("--upstream must be the dashboard's http or https URL, not %q", upstream)
			}
			// Without a file, client-go would pick the host cluster, and users' tokens would go there.
			if kubeconfig == "" {
				return errors.New("--kubeconfig is required: it names the Karmada API server")
			}
			config, err := clientcmd.BuildConfigFromKubeconfigGetter("", (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load)
			if err != nil {
				return fmt.Errorf("reading --kubeconfig: %w", err)
			}
			handler, err := newDashboard(config, target)
			if err != nil {
				return err
			}
			return serve(cmd, address, func(bound string) (http.Handler, string, error) {
				return handler, "http://" + bound + strings.TrimRight(target.Path, "/") + pagePath, nil
			})
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8000", "Address to serve plain HTTP on.")
	cmd.Flags().StringVar(&upstream, "upstream", "", "URL of karmada-dashboard-web, with its path_prefix if it has one.")
	cmd.Flags().StringVar(&kubeconfig, "kubeconfig", "", "Kubeconfig with the Karmada API server's address and CA. Its credentials are never used.")
	return cmd
}

// ServeLocal serves the page on a loopback port until interrupted.
func ServeLocal(cmd *cobra.Command, port uint16, page Local) error {
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port)))
	return serve(cmd, address, func(bound string) (http.Handler, string, error) {
		handler, err := newLocal(page, bound)
		if err != nil {
			return nil, "", err
		}
		return handler, handler.url(), nil
	})
}

// serve listens, prints the page's URL and serves until interrupted. The handler
// is built once the port is known.
func serve(cmd *cobra.Command, address string, build func(bound string) (handler http.Handler, page string, err error)) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	handler, page, err := build(listener.Addr().String())
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), "Prism's page is at", page); err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	// Watches and terminals never finish, so there is nothing to drain: the page reconnects.
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
