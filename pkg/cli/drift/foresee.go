package drift

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Arrival is what a member has where a manifest is to go.
type Arrival struct {
	Member prism.MemberObject
	// Has and Gets are the member's object and what replaces it. They differ only where that matters, and are not
	// masked. Both are nil if nothing is replaced, or nothing could be compared.
	Has, Gets []byte
	// Gap is what could not be seen, if anything.
	Gap *prism.Gap
	// Hopeless is true if the cluster would answer no other question either.
	Hopeless bool
}

// Foresee reads the object that a manifest of a preview would meet. template gives the values that are masked in a
// Secret's manifest, or nil.
func (c *Checker) Foresee(
	ctx context.Context, key model.Key, change prism.ManifestChange, template func() *unstructured.Unstructured,
) Arrival {
	manifest := decode(change.After.Raw)
	if manifest == nil {
		return Arrival{Member: change.Member, Gap: masked.gap()}
	}
	if c.lacksProxy(ctx, change.Cluster) {
		return Arrival{Member: change.Member, Gap: noProxy(change.Cluster).gap(), Hopeless: true}
	}
	live, err := c.read(ctx, change.Cluster, manifest)
	switch {
	case err != nil:
		gap := unread(change.Cluster, err).Gap
		return Arrival{Member: change.Member, Gap: &gap, Hopeless: concernsCluster(err)}
	case live == nil:
		return Arrival{Member: prism.MemberAbsent}
	case isManaged(live) && wasSent(change, manifest):
		return Arrival{Member: prism.MemberManaged}
	case !isManaged(live) && !change.Overwrite:
		return Arrival{Member: prism.MemberUnmanaged}
	}
	arrival := Arrival{Member: prism.MemberUnmanaged}
	if isManaged(live) {
		arrival.Member = prism.MemberManaged
	}
	// A preview marks the masked values that differ from the Work's.
	replaceLeaves(manifest.Object, nil, func(leaf, _ any) any {
		if leaf == redact.MaskedAfter {
			return redact.Masked
		}
		return leaf
	})
	secret := redact.HoldsSecret(key, change.After.Raw)
	if secret {
		if known := template(); known != nil {
			known = known.DeepCopy()
			canonicalize(known)
			unmask(manifest, known.Object)
		}
	}
	// A manifest that is withheld has only its name.
	withheld := len(manifest.Object) <= 3 && len(manifest.GetLabels())+len(manifest.GetAnnotations()) == 0
	if withheld {
		arrival.Gap = masked.gap()
		return arrival
	}
	if manifest, err = c.asUpdate(ctx, manifest, live); err != nil {
		arrival.Gap = scriptFailed.gap()
		return arrival
	}
	dropNulls(manifest.Object)
	found, like := compareTakeover(manifest, live)
	switch doubt := c.rules.doubt(manifest.GroupVersionKind()); {
	case found.masked > 0 && secret:
		arrival.Gap = secretMasked.gap()
	case found.masked > 0:
		arrival.Gap = masked.gap()
	case doubt != nil && len(found.differences) > 0:
		arrival.Gap = doubt.gap()
	case found.takeover.admitted:
		arrival.Gap = addedByAdmission.gap()
	}
	arrival.Has, arrival.Gets = []byte(text(like)), []byte(text(manifest.Object))
	return arrival
}

// wasSent reports whether the cluster had a manifest for the same object before. After a renaming it is another's.
func wasSent(change prism.ManifestChange, manifest *unstructured.Unstructured) bool {
	if change.Before == nil {
		return false
	}
	before := decode(change.Before.Raw)
	return before != nil && model.KeyOfObject(before) == model.KeyOfObject(manifest)
}

// lacksProxy asks once for each cluster.
func (c *Checker) lacksProxy(ctx context.Context, name string) bool {
	lacks, _ := c.proxyless.LoadOrStore(name, sync.OnceValue(func() bool { return c.objects.LacksProxy(ctx, name) }))
	return lacks.(func() bool)()
}

// concernsCluster tells an error of the way to a member from the member's answer about one object.
// The reader gives up on a silent member by itself.
func concernsCluster(err error) bool {
	return members.AboutCluster(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsUnauthorized(err)
}
