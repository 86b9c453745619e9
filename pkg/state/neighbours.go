package state

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func podsTopic(namespace, key, value string) Topic { return topic("pods", namespace, key, value) }
func releaseTopic(namespace, name string) Topic    { return topic("release", namespace, name, "") }

func makersTopic(namespace, secret string) Topic { return topic("makers", namespace, secret, "") }

var wildcardsTopic = topic("wildcards", "", "", "")

// neighbourTopics returns the topics by which advice finds an object from another.
func neighbourTopics(object Object) (topics []Topic) {
	switch o := object.(type) {
	case *Template:
		for key, value := range o.podLabels() {
			topics = append(topics, podsTopic(o.Namespace, key, value))
		}
		if name := o.madeSecret(); name != "" {
			topics = append(topics, makersTopic(o.Namespace, name))
		}
		if release := o.Release(); release != "" {
			topics = append(topics, releaseTopic(o.Namespace, release), releaseTopic(everyNamespace, release))
		}
	case *Policy:
		if o.Propagation != nil && slices.ContainsFunc(o.Selectors, func(s Selector) bool { return s.Wildcard }) {
			topics = append(topics, wildcardsTopic)
		}
	}
	return topics
}

var replicatedKinds = []string{"Deployment", "StatefulSet", "ReplicaSet"}

// podLabels returns the labels of the pods of a workload that has replicas.
func (t *Template) podLabels() labels.Set {
	if t.Group != "apps" || !slices.Contains(replicatedKinds, t.Kind) {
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

// WorkloadsOf returns the workloads whose pods a selector selects. It finds none
// for a selector that names no value.
func (r *Reader) WorkloadsOf(namespace string, s Selector) []*Template {
	if s.Anchor == nil {
		return nil
	}
	for _, kind := range replicatedKinds {
		r.Need(RangeOf(schema.GroupKind{Group: "apps", Kind: kind}, namespace))
	}
	var topics []Topic
	for _, value := range s.Anchor.ValuesUnsorted() {
		topics = append(topics, podsTopic(namespace, s.Anchor.Key(), value))
	}
	selector := labels.NewSelector().Add(s.Requirements...)
	return slices.DeleteFunc(list[*Template](r, topics...), func(t *Template) bool { return !selector.Matches(t.podLabels()) })
}

// ReleasedWith returns the templates of an object's Helm release. For a
// namespaced object it returns only those in its namespace. The caller may rely
// on their names and labels only.
func (r *Reader) ReleasedWith(m *Meta) []*Template {
	if r.Partial() {
		for _, kind := range r.Kinds() {
			r.Need(RangeOf(kind.GroupKind, m.Namespace))
		}
	}
	if m.Namespace != "" {
		return list[*Template](r, releaseTopic(m.Namespace, m.Release()))
	}
	return list[*Template](r, releaseTopic(everyNamespace, m.Release()))
}

// HasWildcards reports whether any propagation policy has a wildcard selector.
func (r *Reader) HasWildcards() bool {
	r.Note(wildcardsTopic)
	return r.store.index.Has(wildcardsTopic)
}

// secretMakers are the kinds whose controller in a member makes a Secret, and the field that may name it.
var secretMakers = map[schema.GroupKind]string{
	{Group: "external-secrets.io", Kind: "ExternalSecret"}: "spec.target.name",
	{Group: "bitnami.com", Kind: "SealedSecret"}:           "metadata.name",
	{Group: "cert-manager.io", Kind: "Certificate"}:        "spec.secretName",
}

func (t *Template) madeSecret() string {
	field, makes := secretMakers[t.GroupKind()]
	if !makes {
		return ""
	}
	return cmp.Or(gjson.GetBytes(t.JSON, field).Str, t.Name)
}

// MakersOf returns the templates from which a member would make an object.
func (r *Reader) MakersOf(key Key) []*Template {
	if key.Group != "" || key.Kind != "Secret" {
		return nil
	}
	for kind := range secretMakers {
		r.Need(RangeOf(kind, key.Namespace))
	}
	return list[*Template](r, makersTopic(key.Namespace, key.Name))
}

// IssuesCertificates reports whether cert-manager makes the Secrets that an Ingress or a Gateway names.
func IssuesCertificates(object gjson.Result) bool {
	annotations := object.Get("metadata.annotations").Raw
	return strings.Contains(annotations, `"cert-manager.io/`) || strings.Contains(annotations, `"kubernetes.io/tls-acme"`)
}
