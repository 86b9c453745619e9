package server

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/server/rest"
)

// historyWait is how long readiness waits for the stored history. The views matter more.
const historyWait = 5 * time.Second

// historian records the history and serves it. Switched off, it is never started, and its recorder ignores all.
type historian struct {
	*history.Recorder
	archive *archive.Archive
	off     bool
	// started is closed once the archive has been read.
	started chan struct{}
}

// newHistorian must be called before b runs.
func newHistorian(b *backend, served *rest.Group) *historian {
	h := &historian{Recorder: history.NewRecorder(), off: b.options.history.MiB == 0, started: make(chan struct{})}
	h.archive = archive.New(b.records, b.options.systemNamespace, b.options.history.Limits(), archive.Receiver{
		Entry: served.SetChange,
		Baseline: func(baseline *archive.Baseline) {
			h.Stored(baseline)
			served.Redate(baseline.Key)
		},
	})
	h.Archive, h.Fresh, served.Transitions = h.archive, b.Fresh, h.Transitions
	b.Subscribe(h.Observe)
	return h
}

// start records in the background until ctx ends.
func (h *historian) start(ctx context.Context, v *memo.Views) {
	if h.off {
		return
	}
	go func() {
		if wait.PollUntilContextCancel(ctx, historyWait, true, h.load) != nil {
			return
		}
		h.Start(v)
		close(h.started)
		go h.archive.Follow(ctx)
		h.Run(ctx)
	}()
	select {
	case <-h.started:
	case <-time.After(historyWait):
	}
}

func (h *historian) load(ctx context.Context) (loaded bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err := h.archive.Load(ctx)
	if err != nil {
		klog.ErrorS(err, "Cannot read the history; retrying")
	}
	return err == nil, nil
}

func (h *historian) lead(ctx context.Context, lease writer.Lease) {
	select {
	case <-ctx.Done():
	case <-h.started:
		h.Lead(ctx, lease)
	}
}

func (b *backend) Coverage(scope archive.Scope) (time.Time, []prism.Gap) {
	h := b.historian
	notRecorded := func(message, remedy string) []prism.Gap {
		return []prism.Gap{{Reason: prism.GapNotRecorded, Message: message, Remedy: remedy}}
	}
	if h.off {
		return time.Time{}, notRecorded("This Prism keeps no history.", "Set its --history-max-mib above 0.")
	}
	select {
	case <-h.started:
	default:
		return time.Time{}, notRecorded("Prism has yet to read the stored history.", "Try again shortly. If this lasts, Prism's log has the cause.")
	}
	since, gaps := h.archive.Coverage(scope)
	if h.Failure() != nil {
		gaps = append(gaps, notRecorded("Prism cannot store the latest changes.", "Run `kubectl prism doctor`. Prism's log has the cause.")...)
	}
	return since, gaps
}

func (b *backend) ShowsAllHistory(ctx context.Context) (bool, error) {
	caller := newAccess(ctx, b.authorizer, b.kind)
	return caller.may(model.Key{Group: prism.GroupName, Kind: "PropagationChange"}), caller.failureOr(nil)
}
