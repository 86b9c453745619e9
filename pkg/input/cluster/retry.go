package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"
)

// routineFailures go unlogged: a server that starts, or a CRD that goes, causes a few.
const routineFailures = 3

// retryAfter returns how long the API server wants a client to wait, or 0 if it has not asked for that.
func retryAfter(err error) time.Duration {
	seconds, asked := apierrors.SuggestsClientDelay(err)
	if !asked && !apierrors.IsTooManyRequests(err) {
		return 0
	}
	// The jitter only adds, and keeps the feeds from all coming back at once.
	return wait.Jitter(time.Duration(max(seconds, 1))*time.Second, 0.25)
}

// list gets a whole list, and asks again when told to wait.
func (f *feed) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	f.listing.Lock()
	defer f.listing.Unlock()
	for ctx.Err() == nil {
		list, err := f.collection.list(ctx)
		delay := retryAfter(err)
		if delay == 0 {
			return list, err
		}
		f.fail(err)
		sleep(ctx, delay)
	}
	return nil, ctx.Err()
}

// watch itself retries the errors on which the reflector would back off.
func (f *feed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	for ctx.Err() == nil {
		w, err := f.collection.watch(ctx, options)
		if err == nil {
			f.resume()
			return w, nil
		}
		delay := retryAfter(err)
		if utilnet.IsConnectionRefused(err) {
			delay = wait.Jitter(time.Second/2, 1)
		}
		if delay == 0 {
			return nil, err
		}
		f.fail(err)
		sleep(ctx, delay)
	}
	return nil, ctx.Err()
}

// fail notes that the kind cannot be read now.
func (f *feed) fail(err error) {
	now := time.Now()
	f.failingSince.CompareAndSwap(nil, &now)
	// The probe reports a server that is down.
	if !utilnet.IsConnectionRefused(err) {
		f.failures++
		if f.failures == routineFailures+1 {
			klog.ErrorS(err, "Cannot list and watch a kind; retrying", "kind", f.kind.String(), "version", f.kind.Version)
		}
	}
	if f.onFailure != nil {
		f.onFailure(err, now.Sub(*f.failingSince.Load()))
	}
}

// resume notes that the kind is being watched.
func (f *feed) resume() {
	if !f.failing() {
		return
	}
	if f.failures > routineFailures {
		klog.InfoS("Watching a kind again", "kind", f.kind.String())
	}
	f.failures = 0
	f.failingSince.Store(nil)
	// The watch goes on from where it stopped, so the kind is complete without a new list.
	f.deliver(change{listed: true})
}

func (f *feed) failing() bool { return f.failingSince.Load() != nil }

// loading reports whether the first list can still be expected.
func (f *feed) loading() bool { return !f.listed.Load() && !f.listFailed.Load() }
