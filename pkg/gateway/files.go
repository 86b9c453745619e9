package gateway

import (
	"net/http"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// filesPath is no API group. The page reads it as one, so that it is guarded and loaded like all its data.
const filesPath = "/apis/files/"

// Files is what the page needs beside Prism's API where there is no control plane.
type Files struct {
	// Name says which files they are.
	Name string `json:"name"`
	// Change is what they do against the revision BaseRef, if there is one.
	BaseRef string                          `json:"baseRef,omitempty"`
	Change  *prism.PropagationPreviewStatus `json:"-"`
	// Policies are as they were written.
	Policies []*unstructured.Unstructured `json:"-"`
}

// beside serves the files' own paths, and leaves Prism's API to api.
func (f *Files) beside(api http.Handler) http.Handler {
	answers := map[string]any{filesPath + "about": f}
	if f.Change != nil {
		answers[filesPath+"change"] = f.Change
	}
	for _, policy := range f.Policies {
		resource, _ := meta.UnsafeGuessKindToResource(policy.GroupVersionKind())
		scope := path.Join(policyPath, resource.Version)
		if policy.GetNamespace() != "" {
			scope = path.Join(scope, "namespaces", policy.GetNamespace())
		}
		answers[path.Join(scope, resource.Resource, policy.GetName())] = policy
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch answer, found := answers[r.URL.Path]; {
		case strings.HasPrefix(r.URL.Path, apiPath):
			api.ServeHTTP(w, r)
		case found && r.Method == http.MethodGet:
			writeJSON(w, http.StatusOK, answer)
		default:
			refuse(w, http.StatusNotFound, "the files do not have that")
		}
	})
}
