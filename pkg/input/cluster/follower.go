package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const (
	// throttledLimit is how long a first list may be told to come back later.
	throttledLimit = 30 * time.Second
	// forbiddenPause is how long a refusal stands before the rights are tried again.
	forbiddenPause = time.Minute
	// listLifetime is how long a list counts as current without a watch. For a
	// user who may list and not watch, a feed lists again well within that.
	listLifetime = 10 * time.Second
)

// follower is the feed of one range. Its fields are under the lock of its Partial.
type follower struct {
	feed *feed
	stop context.CancelFunc
	keys sets.Set[model.Key]

	// done is closed, and finished set, once the first list has ended.
	done     chan struct{}
	finished bool
	// err is why there has been no list yet.
	err      error
	listedAt time.Time
}

// sharedObject is one in the store. Ranges overlap, and their feeds do not keep step.
type sharedObject struct {
	followers int
	version   uint64
}

func (f *follower) finish() {
	if !f.finished {
		f.finished = true
		close(f.done)
	}
}

func (f *follower) outdated() bool {
	return !f.listedAt.IsZero() && f.feed.failing() && time.Since(f.listedAt) > listLifetime
}

func causeOf(err error) string {
	if apierrors.IsForbidden(err) {
		return store.Forbidden
	}
	return err.Error()
}

// start follows a range. The caller holds the lock.
func (p *Partial) start(r store.Range) *follower {
	ctx, stop := context.WithCancel(p.ctx)
	f := &follower{stop: stop, keys: sets.New[model.Key](), done: make(chan struct{})}
	whole := p.wholeFeed(r.GroupKind())
	f.feed = p.source.newFeed(whole.kind, func(c change) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if ctx.Err() != nil {
			return
		}
		whole.deliver(p.newsIn(f, c))
		if c.listed {
			p.source.update(func(s *store.Store) { s.SetRange(r, "") })
			f.err, f.listedAt = nil, time.Now()
			f.finish()
		}
	})
	f.feed.namespace, f.feed.labelSelector, f.feed.fieldSelector = r.Namespace, r.Label, whole.fieldSelector
	if r.Name != "" {
		field := "metadata.name"
		if r.GroupKind() == model.SyncKind {
			field = "involvedObject.name"
		}
		byName := fields.OneTermEqualSelector(field, r.Name).String()
		f.feed.fieldSelector = strings.TrimSuffix(byName+","+whole.fieldSelector, ",")
	}
	f.feed.onListed = func() { p.listed.Add(1) }
	f.feed.onFailure = func(err error, lasting time.Duration) {
		if f.feed.listed.Load() || retryAfter(err) > 0 && lasting < throttledLimit {
			return
		}
		p.fail(ctx, r, err)
		if apierrors.IsForbidden(err) {
			sleep(ctx, forbiddenPause)
		}
	}
	p.followers[r] = f
	go f.feed.run(ctx)
	return f
}

// wholeFeed returns the feed with which a Source would follow all of a kind.
func (p *Partial) wholeFeed(kind schema.GroupKind) *feed {
	if i := slices.IndexFunc(p.source.inputs, func(f *feed) bool { return f.kind.GroupKind == kind }); i >= 0 {
		return p.source.inputs[i]
	}
	switch kind {
	case store.EventKind:
		return p.source.warningFeed()
	case model.SyncKind:
		return p.source.syncs
	}
	return p.source.newFeed(p.kinds[kind], p.source.deliver)
}

func (p *Partial) fail(ctx context.Context, r store.Range, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	p.source.update(func(s *store.Store) { s.SetRange(r, causeOf(err)) })
	p.followers[r].err = err
	p.followers[r].finish()
}

// newsIn returns what is news in one follower's change: a later version, or the loss of an object's last follower.
func (p *Partial) newsIn(f *follower, c change) (news change) {
	news.undecoded = c.undecoded
	for _, key := range c.gone {
		if !f.keys.Has(key) {
			continue
		}
		f.keys.Delete(key)
		entry := p.objects[key]
		entry.followers--
		p.objects[key] = entry
		if entry.followers == 0 {
			delete(p.objects, key)
			news.gone, news.final = append(news.gone, key), c.final
		}
	}
	for _, object := range c.put {
		key, version := object.Metadata().Key, model.Version(object.Metadata().ResourceVersion)
		entry := p.objects[key]
		if !f.keys.Has(key) {
			f.keys.Insert(key)
			entry.followers++
		}
		if version == 0 || version > entry.version {
			entry.version, news.put = version, append(news.put, object)
		}
		p.objects[key] = entry
	}
	return news
}
