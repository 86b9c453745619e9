package direct_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/connect/direct"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// root is where the control plane is served, as behind a proxy.
const root = "/k8s/karmada"

// plane is an API server without a Prism. It lists its objects, and sends its watches only the edits.
type plane struct {
	kinds   []karmada.InputKind
	objects []*unstructured.Unstructured
	// forbidden are the resources that the user may not read.
	forbidden []string
	edits     map[string]chan *unstructured.Unstructured

	mu    sync.Mutex
	asked []*request.RequestInfo
}

func newPlane(t *testing.T, documents ...string) *plane {
	configMaps := karmada.InputKind{Version: "v1", Kind: "ConfigMap", Resource: "configmaps", Namespaced: true}
	p := &plane{
		kinds: append(slices.Clone(karmada.InputKinds), configMaps),
		edits: map[string]chan *unstructured.Unstructured{},
	}
	for _, document := range documents {
		p.objects = append(p.objects, stored(t, document, "1"))
	}
	return p
}

func stored(t *testing.T, document, version string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(document), object)).To(Succeed())
	object.SetResourceVersion(version)
	return object
}

func (p *plane) connect(t *testing.T) (*connect.Client, error) {
	server := httptest.NewServer(http.StripPrefix(root, p))
	t.Cleanup(server.Close)
	config, err := direct.Connect(t.Context(), &rest.Config{Host: server.URL + root}, direct.Options{
		Progress: func(string) {},
	})
	if err != nil {
		return nil, err
	}
	return connect.Connect(config, func(string) {})
}

// requests returns those for objects so far.
func (p *plane) requests() []*request.RequestInfo {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.asked)
}

func (p *plane) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	resolver := request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"),
		GrouplessAPIPrefixes: sets.NewString("api")}
	info, _ := resolver.NewRequestInfo(r)
	if !info.IsResourceRequest {
		_ = json.NewEncoder(w).Encode(p.discovery(r.URL.Path))
		return
	}
	p.mu.Lock()
	p.asked = append(p.asked, info)
	p.mu.Unlock()
	refuse := func(err *apierrors.StatusError) {
		err.ErrStatus.APIVersion, err.ErrStatus.Kind = "v1", "Status"
		w.WriteHeader(int(err.ErrStatus.Code))
		_ = json.NewEncoder(w).Encode(err.ErrStatus)
	}
	resource := schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}
	at := slices.IndexFunc(p.kinds, func(kind karmada.InputKind) bool { return kind.Resource == info.Resource })
	switch {
	case slices.Contains(p.forbidden, info.Resource):
		refuse(apierrors.NewForbidden(resource, info.Name, fmt.Errorf("no right to %s", info.Verb)))
	case r.URL.Query().Has("sendInitialEvents"):
		refuse(apierrors.NewBadRequest("a watch sends no list"))
	case at >= 0 && info.Verb == "watch":
		p.watch(w, r, info.Resource)
	case at >= 0 && info.Verb == "list":
		_ = json.NewEncoder(w).Encode(map[string]any{
			"apiVersion": apiVersion(p.kinds[at]), "kind": p.kinds[at].Kind + "List",
			"metadata": metav1.ListMeta{ResourceVersion: "1"}, "items": p.list(p.kinds[at].Kind, info, r),
		})
	case at >= 0 && len(p.list(p.kinds[at].Kind, info, r)) == 1:
		_ = json.NewEncoder(w).Encode(p.list(p.kinds[at].Kind, info, r)[0])
	default:
		refuse(apierrors.NewNotFound(resource, info.Name))
	}
}

func (p *plane) list(kind string, info *request.RequestInfo, r *http.Request) []*unstructured.Unstructured {
	byLabels, _ := labels.Parse(r.URL.Query().Get("labelSelector"))
	byFields := fields.ParseSelectorOrDie(r.URL.Query().Get("fieldSelector"))
	return slices.DeleteFunc(slices.Clone(p.objects), func(o *unstructured.Unstructured) bool {
		named := fields.Set{"metadata.name": o.GetName(), "metadata.namespace": o.GetNamespace()}
		return o.GetKind() != kind || !byLabels.Matches(labels.Set(o.GetLabels())) || !byFields.Matches(named) ||
			info.Namespace != "" && info.Namespace != o.GetNamespace() || info.Name != "" && info.Name != o.GetName()
	})
}

func (p *plane) watch(w http.ResponseWriter, r *http.Request, resource string) {
	for {
		w.(http.Flusher).Flush()
		select {
		case object := <-p.edits[resource]:
			_ = json.NewEncoder(w).Encode(map[string]any{"type": "MODIFIED", "object": object})
		case <-r.Context().Done():
			return
		}
	}
}

func (p *plane) discovery(path string) any {
	var groups metav1.APIGroupList
	var resources metav1.APIResourceList
	for _, kind := range p.kinds {
		version := metav1.GroupVersionForDiscovery{GroupVersion: apiVersion(kind), Version: kind.Version}
		at := slices.IndexFunc(groups.Groups, func(group metav1.APIGroup) bool { return group.Name == kind.Group })
		if at < 0 && kind.Group != "" {
			at, groups.Groups = len(groups.Groups), append(groups.Groups,
				metav1.APIGroup{Name: kind.Group, PreferredVersion: version})
		}
		if at >= 0 && !slices.Contains(groups.Groups[at].Versions, version) {
			groups.Groups[at].Versions = append(groups.Groups[at].Versions, version)
		}
		if _, asked, _ := strings.Cut(path[1:], "/"); asked == version.GroupVersion {
			resources.GroupVersion, resources.APIResources = asked, append(resources.APIResources, metav1.APIResource{
				Name: kind.Resource, Kind: kind.Kind, Namespaced: kind.Namespaced, Verbs: []string{"list", "watch", "delete"},
			})
		}
	}
	switch path {
	case "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}
	case "/apis":
		return groups
	}
	return resources
}

func apiVersion(kind karmada.InputKind) string {
	return schema.GroupVersion{Group: kind.Group, Version: kind.Version}.String()
}
