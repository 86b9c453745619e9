package gateway

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"slices"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// Local is what `kubectl prism ui` shows.
type Local struct {
	// API leads to the answers, with the user's credentials.
	API *rest.Config
	// Namespace is the user's own.
	Namespace string
	// Screen is the first one, such as /fleet. It may be empty.
	Screen string
	// Files is nil for a control plane.
	Files *Files
}

// local serves the page with the user's own credentials, to one browser.
//
// The browser trades the ticket in the printed URL for a session token, which it
// keeps in localStorage. A cookie would not do: browsers send those to every
// port of a host, where another local user may listen.
type local struct {
	mux     *http.ServeMux
	hosts   []string
	page    Local
	ticket  string
	spent   atomic.Bool
	session string
}

// session is what the page gets for its ticket.
type session struct {
	Token string `json:"token"`
	// Namespace is the user's own, for previews and for a user who may not list them all.
	Namespace string `json:"namespace"`
}

func newLocal(page Local, address string) (*local, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	api, err := newAPIProxy(page.API)
	if err != nil {
		return nil, err
	}
	l := &local{
		mux:     http.NewServeMux(),
		hosts:   []string{address, net.JoinHostPort("localhost", port)},
		page:    page,
		ticket:  rand.Text(),
		session: rand.Text(),
	}
	mountPage(l.mux, pageConfig{Files: page.Files != nil})
	l.mux.Handle("GET /{$}", http.RedirectHandler(pagePath, http.StatusFound))
	l.mux.HandleFunc("POST "+pagePath+"session", l.redeem)
	if page.Files != nil {
		api = page.Files.beside(api)
	}
	forward := func(w http.ResponseWriter, r *http.Request) {
		if !carries(r, l.session) {
			refuse(w, http.StatusUnauthorized, "no session: open the address that `kubectl prism ui` printed")
			return
		}
		api.ServeHTTP(w, r)
	}
	l.mux.HandleFunc(apiPath, forward)
	l.mux.HandleFunc(policyPath, forward)
	l.mux.HandleFunc(filesPath, forward)
	return l, nil
}

// url holds the ticket in its fragment, which is not sent in requests.
func (l *local) url() string {
	return "http://" + l.hosts[0] + pagePath + "#token=" + l.ticket + l.page.Screen
}

func (l *local) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin := r.Header.Get("Origin")
	switch {
	case !slices.Contains(l.hosts, r.Host):
		refuse(w, http.StatusForbidden, "unexpected Host header: use "+l.hosts[0])
	case origin != "" && origin != "http://"+r.Host:
		refuse(w, http.StatusForbidden, "requests from other origins are refused")
	default:
		l.mux.ServeHTTP(w, r)
	}
}

func (l *local) redeem(w http.ResponseWriter, r *http.Request) {
	if !carries(r, l.ticket) || l.spent.Swap(true) {
		refuse(w, http.StatusUnauthorized, "the token is wrong or already used: run `kubectl prism ui` again")
		return
	}
	writeJSON(w, http.StatusOK, session{Token: l.session, Namespace: l.page.Namespace})
}

func carries(r *http.Request, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(bearerToken(r)), []byte(secret)) == 1
}
