package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var ReplicatedKinds = []string{"Deployment", "StatefulSet", "ReplicaSet"}

// PodLabels returns the labels of the pods of a workload that has replicas.
func (t *Template) PodLabels() labels.Set {
	if t.Group != "apps" || !slices.Contains(ReplicatedKinds, t.Kind) {
		return nil
	}
	found := labels.Set{}
	for key, value := range gjson.GetBytes(t.JSON, "spec.template.metadata.labels").ForEach {
		found[key.Str] = value.Str
	}
	return found
}

// Release returns the name of the Helm release that the object belongs to, if any.
// Helm sets the annotation as it installs. Before that, most charts set the labels.
func (m *Meta) Release() string {
	if name := m.Annotations.Get("meta.helm.sh/release-name"); name != "" {
		return name
	}
	if m.Labels.Get("app.kubernetes.io/managed-by") == "Helm" {
		return m.Labels.Get("app.kubernetes.io/instance")
	}
	return ""
}

// SecretMakers are the kinds whose controller in a member makes a Secret, and the field that may name it.
var SecretMakers = map[schema.GroupKind]string{
	{Group: "external-secrets.io", Kind: "ExternalSecret"}: "spec.target.name",
	{Group: "bitnami.com", Kind: "SealedSecret"}:           "metadata.name",
	{Group: "cert-manager.io", Kind: "Certificate"}:        "spec.secretName",
}

func (t *Template) MadeSecret() string {
	field, makes := SecretMakers[t.GroupKind()]
	if !makes {
		return ""
	}
	return cmp.Or(gjson.GetBytes(t.JSON, field).Str, t.Name)
}

// IssuesCertificates reports whether cert-manager makes the Secrets that an Ingress or a Gateway names.
func IssuesCertificates(object gjson.Result) bool {
	annotations := object.Get("metadata.annotations").Raw
	return strings.Contains(annotations, `"cert-manager.io/`) || strings.Contains(annotations, `"kubernetes.io/tls-acme"`)
}
