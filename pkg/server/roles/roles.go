// Package roles tells a refused caller of Prism's API which role to ask for.
package roles

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// roles are the ClusterRoles that grant Prism's resources, each with how it is bound.
var roles = map[string][]string{
	"karmada-prism:view, which is part of view, edit and admin": {
		"effectivebindings", "effectivebindings/schedule", "effectivebindings/manifests", "policymatches", "propagationchanges",
		"propagationchanges/timeline", "propagationreports",
	},
	"karmada-prism:cluster-view, by a ClusterRoleBinding": {
		"clustereffectivebindings", "clustereffectivebindings/schedule", "clusterpolicymatches", "effectiveclusters",
		"clusterpropagationchanges", "clusterpropagationchanges/timeline", "clusterpropagationreports",
		"effectivesettings", "drills", "placementplans",
	},
	"karmada-prism:manifests, by a ClusterRoleBinding": {"clustereffectivebindings/manifests"},
	"karmada-prism:preview, by a ClusterRoleBinding":   {"propagationpreviews"},
}

// denial is how an API server words an authorizer's refusal.
var denial = regexp.MustCompile(`cannot \w+ resource "([\w/]+)" in API group "` + prism.GroupName + `"`)

// Name adds to a refusal of Prism's API the role that would allow the request. The error stays a Forbidden one.
func Name(next http.RoundTripper) http.RoundTripper { return roleNamer{next} }

type roleNamer struct{ next http.RoundTripper }

func (n roleNamer) WrappedRoundTripper() http.RoundTripper { return n.next }

func (n roleNamer) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := n.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusForbidden {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	body = withRole(body)
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	response.Header.Del("Content-Length") // A proxy would pass it on.
	return response, nil
}

func withRole(body []byte) []byte {
	var status metav1.Status
	if json.Unmarshal(body, &status) != nil {
		return body
	}
	denied := denial.FindStringSubmatch(status.Message)
	for role, resources := range roles {
		if denied != nil && slices.Contains(resources, denied[1]) {
			status.Message += "; ask for the ClusterRole " + role
			body, _ = json.Marshal(status) // It was just decoded.
		}
	}
	return body
}
