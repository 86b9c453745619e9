package main

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"syscall"

	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/test/controlplane"
)

// link carries Prism's requests to the Karmada API server, while it is not cut.
type link struct {
	*httptest.Server
	cut atomic.Bool
}

func startLink(ctx context.Context, plane *controlplane.ControlPlane) (_ *link, kubeconfig string, err error) {
	config, err := plane.Karmada.ConfigForServiceAccount(ctx, "karmada-system", "karmada-prism")
	if err != nil {
		return nil, "", err
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, "", err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.FlushInterval, proxy.ErrorLog = -1, log.New(io.Discard, "", 0)
	proxy.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(config))
	if err != nil {
		return nil, "", err
	}
	l := &link{}
	l.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.cut.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	config.Host, config.ServerName = l.URL, ""
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: l.Certificate().Raw})
	kubeconfig, err = plane.Karmada.KubeconfigFor(config)
	return l, kubeconfig, err
}

// startPrismWithFaults returns the handler that causes and ends them.
func startPrismWithFaults(ctx context.Context, plane *controlplane.ControlPlane) (http.Handler, error) {
	// The first start makes the ServiceAccount, whose token the link needs.
	if _, err := plane.Switch(ctx, controlplane.Setup{}); err != nil {
		return nil, err
	}
	link, kubeconfig, err := startLink(ctx, plane)
	if err != nil {
		return nil, err
	}
	flags := []string{"--events=actions,findings", "--kubeconfig=" + kubeconfig}
	prism, err := plane.Switch(ctx, controlplane.Setup{Prism: controlplane.PrismOptions{Flags: flags}})
	if err != nil {
		return nil, err
	}
	faults := http.NewServeMux()
	for name, cause := range map[string]func() error{
		"open-proxy":    func() error { return plane.OpenProxy(ctx) },
		"close-proxy":   func() error { return plane.CloseProxy(ctx) },
		"kill-prism":    func() error { prism.Kill(); return nil },
		"start-prism":   func() error { return prism.Start(ctx) },
		"freeze-prism":  func() error { prism.Signal(syscall.SIGSTOP); return nil },
		"thaw-prism":    func() error { prism.Signal(syscall.SIGCONT); return nil },
		"cut-link":      func() error { link.cut.Store(true); link.CloseClientConnections(); return nil },
		"mend-link":     func() error { link.cut.Store(false); return nil },
		"grow-fleet":    func() error { return growFleet(ctx, plane) },
		"kill-member":   func() error { return plane.KillMember(ctx, plane.Members[1]) },
		"revive-member": func() error { return plane.ReviveMember(ctx, plane.Members[1]) },
	} {
		faults.HandleFunc("POST /"+name, func(w http.ResponseWriter, _ *http.Request) {
			if err := cause(); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
	return faults, nil
}

// growFleet adds agentless clusters, so that there are a hundred.
func growFleet(ctx context.Context, plane *controlplane.ControlPlane) error {
	for i := range 97 {
		if err := plane.AddPullCluster(ctx, fmt.Sprintf("edge-%s-%02d", []string{"eu-central", "us", "ap-southeast"}[i%3], i)); err != nil {
			return err
		}
	}
	return nil
}
