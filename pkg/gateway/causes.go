package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/generated/clientset/versioned"
	"github.com/karmada-prism/prism/pkg/input/inquiry"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/input/members"
)

const (
	// askEvery is the least time from members' answer to the next question about that object by that caller.
	askEvery = 5 * time.Second
	// keepFor is how long an answer may stand in while members are asked again.
	keepFor = 20 * time.Second
	// holdFor is how long a request waits for a first answer. A member that hangs must not pass for a Prism that does.
	holdFor = 2 * time.Second
)

// causes says why an object does not run in members. It looks like a subresource of the object's view, but only the
// gateway has the caller's credentials. The browser names the view, and has no say in what members are asked.
type causes struct {
	config *rest.Config
	// asBrowser puts each request's token in place of config's credentials.
	asBrowser bool

	mu     sync.Mutex
	rounds map[asker]*round
}

// asker keeps one caller's answers from another.
type asker struct {
	token           [sha256.Size]byte
	namespace, name string
}

// round is one asking of members. Its outcome may be read once done is closed.
type round struct {
	done    chan struct{}
	outcome *outcome
	// last is that of the round before.
	last *outcome
}

type outcome struct {
	diagnosis prism.Diagnosis
	err       error
	at        time.Time
}

func mountCauses(mux *http.ServeMux, config *rest.Config, asBrowser bool) {
	c := &causes{config: config, asBrowser: asBrowser, rounds: map[asker]*round{}}
	base := "GET " + apiPath + prism.SchemeGroupVersion.Version
	mux.Handle(base+"/namespaces/{namespace}/effectivebindings/{name}/causes", c)
	mux.Handle(base+"/clustereffectivebindings/{name}/causes", c)
}

func (c *causes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	diagnosis, err := c.diagnose(r)
	var refusal apierrors.APIStatus
	switch {
	case err == nil:
		writeJSON(w, http.StatusOK, diagnosis)
	case errors.As(err, &refusal) && refusal.Status().Code >= http.StatusBadRequest:
		refuse(w, refusal.Status().Code, refusal.Status().Message)
	default:
		refuse(w, http.StatusBadGateway, "cannot ask the Karmada API server: "+err.Error())
	}
}

func (c *causes) diagnose(r *http.Request) (prism.Diagnosis, error) {
	who := asker{sha256.Sum256([]byte(bearerToken(r))), r.PathValue("namespace"), r.PathValue("name")}
	if len(rest.IsValidPathSegmentName(who.namespace))+len(rest.IsValidPathSegmentName(who.name)) > 0 {
		return prism.Diagnosis{}, apierrors.NewBadRequest("that is no name of a view")
	}
	config := rest.CopyConfig(c.config)
	config.QPS, config.Timeout, config.WarningHandlerWithContext = -1, 2*members.Patience, rest.NoWarnings{}
	if c.asBrowser {
		config.BearerToken = bearerToken(r)
	}
	client, err := versioned.NewForConfig(config)
	if err != nil {
		return prism.Diagnosis{}, err
	}
	// Every request reads the view, so a kept answer goes only to a caller who still may, and ends with the trouble.
	view, err := views{client}.get(r.Context(), who.namespace, who.name)
	if err != nil || !inquiry.Needed(view) {
		return prism.Diagnosis{}, err
	}
	asking := c.join(who, func() (prism.Diagnosis, error) { return askMembers(config, client, view) })
	latest := asking.last
	select {
	case <-asking.done:
		latest = asking.outcome
	case <-time.After(holdFor):
	case <-r.Context().Done():
	}
	if latest == nil {
		return prism.Diagnosis{Pending: true}, nil
	}
	return latest.diagnosis, latest.err
}

// join returns the round that is under way or has just ended, or else starts one, which outlives the request.
func (c *causes) join(who asker, ask func() (prism.Diagnosis, error)) *round {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := &round{done: make(chan struct{})}
	if current := c.rounds[who]; current != nil {
		if current.outcome == nil || time.Since(current.outcome.at) < askEvery {
			return current
		}
		next.last = current.outcome
	}
	c.rounds[who] = next
	go func() {
		diagnosis, err := ask()
		c.mu.Lock()
		defer c.mu.Unlock()
		next.outcome = &outcome{diagnosis, err, time.Now()}
		close(next.done)
		time.AfterFunc(keepFor, func() { c.forget(who, next) })
	}()
	return next
}

func (c *causes) forget(who asker, old *round) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rounds[who] == old {
		delete(c.rounds, who)
	}
}

func askMembers(config *rest.Config, client versioned.Interface, view *prism.EffectiveBinding) (prism.Diagnosis, error) {
	catalog, err := kinds.Discover(client.Discovery())
	if err != nil {
		return prism.Diagnosis{}, err
	}
	access, err := members.NewAccess(config, catalog)
	if err != nil {
		return prism.Diagnosis{}, err
	}
	var diagnosis prism.Diagnosis
	asked := metav1.Now()
	for _, answer := range inquiry.Ask(context.Background(), views{client}, access, members.Patience, []*prism.EffectiveBinding{view}) {
		diagnosis = answer.Diagnosis()
	}
	diagnosis.Time = &asked
	return diagnosis, nil
}

// views reads namespaced and cluster-scoped views alike.
type views struct{ client versioned.Interface }

func (v views) request(namespace, name string) *rest.Request {
	request := v.client.PrismV1alpha1().RESTClient().Get().Name(name)
	if namespace == "" {
		return request.Resource("clustereffectivebindings")
	}
	return request.Namespace(namespace).Resource("effectivebindings")
}

func (v views) get(ctx context.Context, namespace, name string) (*prism.EffectiveBinding, error) {
	// The page tries again by itself.
	object, err := v.request(namespace, name).MaxRetries(0).Do(ctx).Get()
	if err != nil {
		return nil, err
	}
	switch view := object.(type) {
	case *prism.EffectiveBinding:
		return view, nil
	case *prism.ClusterEffectiveBinding:
		return (*prism.EffectiveBinding)(view), nil
	}
	return nil, errors.New("its answer is no view")
}

func (v views) Manifests(ctx context.Context, view *prism.EffectiveBinding, cluster string) ([]prism.ClusterManifest, error) {
	var manifests prism.Manifests
	err := v.request(view.Namespace, view.Name).SubResource("manifests").Param("cluster", cluster).Do(ctx).Into(&manifests)
	return manifests.Items, err
}
