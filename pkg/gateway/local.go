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

// local serves the page with the user's own credentials, to one browser.
//
// The browser trades the ticket in the printed URL for a session token, which it
// keeps in localStorage. A cookie would not do: browsers send those to every
// port of a host, where another local user may listen.
type local struct {
	mux       *http.ServeMux
	hosts     []string
	namespace string
	ticket    string
	spent     atomic.Bool
	session   string
}

// session is what the page gets for its ticket.
type session struct {
	Token string `json:"token"`
	// Namespace is the user's own, for previews and for a user who may not list them all.
	Namespace string `json:"namespace"`
}

func newLocal(config *rest.Config, namespace, address string) (*local, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	api, err := newAPIProxy(config)
	if err != nil {
		return nil, err
	}
	l := &local{
		mux:       http.NewServeMux(),
		hosts:     []string{address, net.JoinHostPort("localhost", port)},
		namespace: namespace,
		ticket:    rand.Text(),
		session:   rand.Text(),
	}
	mountPage(l.mux, pageConfig{})
	l.mux.Handle("GET /{$}", http.RedirectHandler(pagePath, http.StatusFound))
	l.mux.HandleFunc("POST "+pagePath+"session", l.redeem)
	forward := func(w http.ResponseWriter, r *http.Request) {
		if !carries(r, l.session) {
			refuse(w, http.StatusUnauthorized, "no session: open the address that `kubectl prism ui` printed")
			return
		}
		api.ServeHTTP(w, r)
	}
	l.mux.HandleFunc(apiPath, forward)
	l.mux.HandleFunc(policyPath, forward)
	return l, nil
}

// url holds the ticket in its fragment, which is not sent in requests.
func (l *local) url() string {
	return "http://" + l.hosts[0] + pagePath + "#token=" + l.ticket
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
	writeJSON(w, http.StatusOK, session{Token: l.session, Namespace: l.namespace})
}

func carries(r *http.Request, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(bearerToken(r)), []byte(secret)) == 1
}
