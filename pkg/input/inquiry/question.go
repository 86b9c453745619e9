package inquiry

import (
	"context"
	"errors"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/cause"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/redact"
)

// subject is an object that is asked about. What its questions share is read at most once, and is nil if that fails.
type subject struct {
	view      *prism.EffectiveBinding
	template  func() *unstructured.Unstructured
	manifests func() []prism.ClusterManifest
}

// question is about one object in one cluster.
type question struct {
	*subject
	cluster prism.TargetCluster

	evidence cause.Evidence
	unread   *Unread
}

func (q *question) ask(ctx context.Context, objects *members.Access, reader *members.Reader) {
	key, manifest := keyOf(q.view), q.overridden()
	if manifest != nil {
		key.Namespace, key.Name = manifest.GetNamespace(), manifest.GetName()
	}
	resource, err := objects.Resource(key.GroupKind())
	var object *unstructured.Unstructured
	if err == nil {
		object, err = reader.Get(ctx, q.cluster.Name, resource, key.Namespace, key.Name)
	}
	switch observed := q.view.Status.Observed; {
	case err != nil:
	case object == nil,
		observed != nil && object.GetAnnotations()[workv1alpha2.ResourceTemplateUIDAnnotation] != string(observed.UID):
		q.unread = &notThere
	default:
		q.evidence, err = reader.Evidence(ctx, q.cluster.Name, object)
	}
	if err == nil {
		return
	}
	var list *members.ListError
	errors.As(err, &list)
	ownerHidden := refusedByMember(err) &&
		(list == nil || list.Resource != members.Pods && list.Resource != members.Events)
	switch {
	case q.cluster.Health == prism.HealthUnchecked && members.Forbidden(err) && list == nil:
		// Nothing is known to be wrong with it, so a closed door is no news.
	case ownerHidden && q.askOfPodsAlone(ctx, reader, manifest):
		q.unread = onlyPods(key, resource, list)
	default:
		q.unread = unreadFor(err, key, resource)
	}
}

// askOfPodsAlone reports whether it could read them.
func (q *question) askOfPodsAlone(
	ctx context.Context, reader *members.Reader, manifest *unstructured.Unstructured,
) bool {
	if !cause.MakesPods(keyOf(q.view).GroupKind()) {
		return false
	}
	if manifest == nil {
		manifest = q.template()
	}
	if manifest == nil || cause.SelectorInMember(manifest) == "" {
		return false
	}
	// What an override wrote may be hidden.
	evidence, read := reader.EvidenceOfPods(ctx, q.cluster.Name, manifest, len(q.cluster.Overrides) == 0)
	q.evidence = evidence
	return read
}

// overridden returns the cluster's manifest, if an override may have renamed the object and the caller may see to what.
func (q *question) overridden() *unstructured.Unstructured {
	if len(q.cluster.Overrides) == 0 {
		return nil
	}
	for _, m := range q.manifests() {
		manifest := &unstructured.Unstructured{}
		if m.Cluster != q.cluster.Name || m.Manifest == nil || manifest.UnmarshalJSON(m.Manifest.Raw) != nil {
			continue
		}
		if name := manifest.GetName(); name != "" && !strings.Contains(name+manifest.GetNamespace(), redact.Masked) {
			return manifest
		}
	}
	return nil
}
