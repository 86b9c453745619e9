package direct

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clientrest "k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/history/archive"
)

// probeTimeout is how long to wait for a sign of life from a Prism server.
const probeTimeout = 2 * time.Second

// storedHistory is what a server has recorded. It is read once, by the first request for it.
type storedHistory struct {
	// lifetime is the connection's.
	lifetime context.Context
	config   *clientrest.Config
	receiver archive.Receiver
	follow   sync.Once

	mu sync.Mutex
	// archive is nil until it is loaded.
	archive *archive.Archive
	// abandoned is set if no Prism answered then.
	abandoned bool
}

// readHistory loads the history, and for a watch keeps it up to date.
func (h *storedHistory) readHistory(ctx context.Context, watch bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.archive == nil {
		if err := h.load(ctx); err != nil {
			return err
		}
	}
	if watch {
		h.follow.Do(func() { go h.archive.Follow(h.lifetime) })
	}
	return nil
}

func (h *storedHistory) load(ctx context.Context) error {
	objects, err := dynamic.NewForConfig(h.config)
	if err != nil {
		return err
	}
	core, err := corev1client.NewForConfig(h.config)
	if err != nil {
		return err
	}
	// The history outlasts Prism's registration, which not everyone may read.
	namespace, err := connect.SystemNamespace(ctx, objects)
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return apierrors.NewServiceUnavailable(err.Error())
	}
	namespace = cmp.Or(namespace, systemNamespace)
	stored := archive.New(core, namespace, archive.Limits{}, h.receiver)
	if err := stored.Load(ctx); apierrors.IsForbidden(err) {
		return forbidden(fmt.Sprintf("you may not read the stored history: without a Prism server, that takes the right to list ConfigMaps in %s", namespace))
	} else if err != nil {
		return apierrors.NewServiceUnavailable(err.Error())
	}
	h.archive = stored
	if !stored.LastWrite().IsZero() {
		probe := core.RESTClient().Get().AbsPath("apis", prism.SchemeGroupVersion.String()).Timeout(probeTimeout).MaxRetries(0)
		h.abandoned = probe.Do(ctx).Error() != nil
	}
	return nil
}

// Coverage is asked only after readHistory has succeeded.
func (h *storedHistory) Coverage(scope archive.Scope) (time.Time, []prism.Gap) {
	h.mu.Lock()
	defer h.mu.Unlock()
	since, gaps := h.archive.Coverage(scope)
	if h.abandoned {
		gaps = append(gaps, prism.Gap{
			Reason:  prism.GapNotRecorded,
			Message: "No Prism server answers, so changes after " + h.archive.LastWrite().UTC().Format(time.RFC3339) + " may not be recorded.",
			Remedy:  "Run `kubectl prism doctor`. Once a server is back, it records where objects have ended up.",
		})
	}
	return since, gaps
}

// ShowsAllHistory is true, as the history was read with the caller's own rights.
func (*storedHistory) ShowsAllHistory(context.Context) (bool, error) { return true, nil }
