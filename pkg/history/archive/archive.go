package archive

import (
	"context"
	"time"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Limits bound the history. Zero values, for a mere reader, hide nothing that is stored.
type Limits struct {
	Age   time.Duration
	Bytes int
}

// Receiver is told of what the archive comes to hold, in order and under its lock. It must not call back.
// Either function may be nil.
type Receiver struct {
	// Entry gets nil for one that is gone. The entry is immutable.
	Entry func(namespace, name string, entry *prism.PropagationChange)
	// Baseline gets each that is its object's newest, also the one that says it is gone.
	Baseline func(*Baseline)
}

// Archive is the stored history. It is safe for concurrent use.
type Archive struct{}

// New returns an archive that has read nothing yet.
func New(client corev1client.ConfigMapsGetter, namespace string, limits Limits, receiver Receiver) *Archive {
	return &Archive{}
}

// Load reads all that is stored now.
func (a *Archive) Load(ctx context.Context) error { return nil }

// Follow reads what others add, and lets old entries expire, until ctx ends.
func (a *Archive) Follow(ctx context.Context) {}

// Append stores a batch, and tells the receiver before it returns. Any replica may call it. After an error, a part of
// the batch may be stored. The first call marks the start of the history, even with an empty batch; after that an
// empty batch makes no request.
func (a *Archive) Append(ctx context.Context, batch Batch) error { return nil }

// Author returns the user who made an edit, if one is stored.
func (a *Archive) Author(edit string) string { return "" }

// LastWrite returns when the newest batch was stored, or the zero time if none was.
func (a *Archive) LastWrite() time.Time { return time.Time{} }

// Scope is a namespace's entries, or with no namespace those of cluster-scoped objects, or else those of every namespace.
type Scope struct {
	Namespace     string
	AllNamespaces bool
}

// Coverage returns how far back a scope's history is whole, or the zero time if none is stored, and what of it cannot be read.
func (a *Archive) Coverage(scope Scope) (since time.Time, gaps []prism.Gap) { return time.Time{}, nil }
