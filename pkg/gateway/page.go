// Package gateway serves Prism's web page: beside the Karmada dashboard with the
// browser's token, or on loopback with the user's kubeconfig.
package gateway

import (
	"embed"
	"encoding/json"
	"net/http"
	"path"
	"strings"

	"github.com/NYTimes/gziphandler"
)

const pagePath = "/prism/"

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// assets are built from web/ by `make web`.
//
//go:embed assets
var assets embed.FS

// pageConfig tells the page where its token and its answers come from.
type pageConfig struct {
	// Dashboard is true when the page shares the dashboard's login.
	Dashboard bool `json:"dashboard"`
	// Files is true when the answers come from files, and no control plane is behind them.
	Files bool `json:"files,omitempty"`
}

// mountPage serves the page at pagePath. It holds no data, so it needs no login.
func mountPage(mux *http.ServeMux, config pageConfig) {
	mux.HandleFunc("GET "+pagePath+"config.json", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, config)
	})
	mux.Handle("GET "+pagePath, gziphandler.GzipHandler(http.HandlerFunc(serveAsset)))
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	http.ServeFileFS(w, r, assets, path.Join("assets", strings.TrimPrefix(r.URL.Path, pagePath)))
}

func writeJSON(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the client has left.
}
