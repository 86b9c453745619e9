package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// resource is one collection of the fake API server.
type resource struct {
	kind    string
	objects map[string]string
	// events is every watch event so far, and start the first since the last list.
	events []string
	start  int
	// status, unless zero, answers every request. hidden keeps it out of discovery.
	status int
	hidden bool
}

// server is an API server whose faults a test can choose. Resources are keyed by
// their path.
type server struct {
	mu          sync.Mutex
	changed     *sync.Cond
	resources   map[string]*resource
	brokenGroup string
	version     int
	discoveries int
	http        *httptest.Server
}

func (s *server) listen(address string) error {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		s.http = &httptest.Server{Listener: listener, Config: &http.Server{Handler: s}} //nolint:gosec // A test's own server.
		s.http.Start()
	}
	return err
}

func (s *server) stop() {
	_ = s.http.Config.Close()
	s.http.Close()
}

func (s *server) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *server) serve(at, kind string) {
	s.resources[at] = &resource{kind: kind, objects: map[string]string{}}
}

func versionOf(at string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path.Dir(at), "/apis/"), "/api/")
}

// put stores an object the way built-in kinds are listed: without its type.
func (s *server) put(at, name, metadata, rest string) {
	s.version++
	s.resources[at].objects[name] = fmt.Sprintf(`"metadata":{"name":%q,"resourceVersion":"%d"%s}%s`, name, s.version, metadata, rest)
	s.announce(at, name, "MODIFIED")
}

func (s *server) remove(at, name string) {
	s.announce(at, name, "DELETED")
	delete(s.resources[at].objects, name)
}

func (s *server) announce(at, name, verb string) {
	r := s.resources[at]
	r.events = append(r.events, fmt.Sprintf(`{"type":%q,"object":{"kind":%q,"apiVersion":%q,%s}}`, verb, r.kind, versionOf(at), r.objects[name]))
}

// expire ends the watches of a resource, so that they must list again.
func (s *server) expire(at string) {
	s.resources[at].events = append(s.resources[at].events, `{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}}`)
}

func (s *server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	at := req.URL.Path
	r := s.resources[at]
	switch parent := s.resources[path.Dir(at)]; {
	case parent != nil && parent.objects[path.Base(at)] != "", at == "/version":
		_, _ = fmt.Fprint(w, "{}")
	case r == nil:
		s.discovery(w, at)
	case r.status != 0:
		w.WriteHeader(r.status)
	case req.URL.Query().Get("watch") == "true":
		s.watch(w, req, r)
	default:
		if req.URL.Query().Get("limit") != "1" {
			r.start = len(r.events)
		}
		var items []string
		for _, object := range r.objects {
			items = append(items, "{"+object+"}")
		}
		_, _ = fmt.Fprintf(w, `{"metadata":{"resourceVersion":"%d"},"items":[%s]}`, s.version, strings.Join(items, ","))
	}
}

func (s *server) watch(w http.ResponseWriter, req *http.Request, r *resource) {
	go func() {
		<-req.Context().Done()
		s.edit(func() {})
	}()
	for next := r.start; req.Context().Err() == nil; s.changed.Wait() {
		for ; next < len(r.events); next++ {
			_, _ = fmt.Fprintln(w, r.events[next])
		}
		w.(http.Flusher).Flush()
	}
}

func (s *server) discovery(w http.ResponseWriter, at string) {
	groups, list := map[string][]metav1.GroupVersionForDiscovery{}, metav1.APIResourceList{GroupVersion: versionOf(at + "/x")}
	for _, p := range slices.Sorted(maps.Keys(s.resources)) {
		if s.resources[p].hidden {
			continue
		}
		if group, version, ok := strings.Cut(versionOf(p), "/"); ok {
			groups[group] = slices.Compact(append(groups[group], metav1.GroupVersionForDiscovery{GroupVersion: versionOf(p), Version: version}))
		}
		if path.Dir(p) == at {
			list.APIResources = append(list.APIResources, metav1.APIResource{Name: path.Base(p), Kind: s.resources[p].kind, Verbs: []string{"delete", "list", "watch"}})
		}
	}
	switch {
	case at == "/api":
		s.discoveries++
		_ = json.NewEncoder(w).Encode(metav1.APIVersions{Versions: []string{"v1"}})
	case at == "/apis":
		var all metav1.APIGroupList
		for name, versions := range groups {
			all.Groups = append(all.Groups, metav1.APIGroup{Name: name, Versions: versions, PreferredVersion: versions[0]})
		}
		_ = json.NewEncoder(w).Encode(all)
	case path.Dir(at) == "/apis/"+s.brokenGroup:
		w.WriteHeader(http.StatusServiceUnavailable)
	case len(list.APIResources) > 0:
		_ = json.NewEncoder(w).Encode(list)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}
