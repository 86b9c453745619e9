package archive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Load reads all that is stored now.
func (a *Archive) Load(ctx context.Context) error {
	_, err := a.load(ctx)
	return err
}

// load returns the resourceVersion that it read.
func (a *Archive) load(ctx context.Context) (string, error) {
	a.mu.Lock()
	asked := a.changes
	a.mu.Unlock()
	list, err := a.client.List(ctx, metav1.ListOptions{LabelSelector: prism.HistoryLabel})
	if err != nil {
		return "", fmt.Errorf("reading the history in the namespace %s: %w", a.namespace, err)
	}
	slices.SortFunc(list.Items, func(a, b corev1.ConfigMap) int { return cmp.Compare(sequenceOf(&a), sequenceOf(&b)) })

	a.mu.Lock()
	defer a.mu.Unlock()
	put := func(index int, stored *corev1.ConfigMap, version string) {
		// The list outranks all that was seen before it was asked for, even if a restored etcd has lower versions.
		if held := a.slots[index]; held.changed <= asked || !older(version, held.version) {
			a.put(index, stored, version)
		}
	}
	var listed [slotCount]bool
	for i := range list.Items {
		if index, ok := slotIndex(list.Items[i].Name); ok {
			listed[index] = true
			put(index, &list.Items[i], list.Items[i].ResourceVersion)
		}
	}
	for index := range slotCount {
		if !listed[index] {
			put(index, nil, list.ResourceVersion)
		}
	}
	a.loaded = true
	a.settle()
	return list.ResourceVersion, nil
}

// observe takes in a watch event, or the answer to a write. Each may overtake the other.
func (a *Archive) observe(stored *corev1.ConfigMap, deleted bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	index, ok := slotIndex(stored.Name)
	version := stored.ResourceVersion
	if !ok || older(version, a.slots[index].version) {
		return
	}
	if deleted {
		stored = nil
	}
	a.put(index, stored, version)
	a.settle()
}

func older(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err == nil && order < 0
}

// Follow reads what others add, and lets old entries expire, until ctx ends.
func (a *Archive) Follow(ctx context.Context) {
	f := follower{a, &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			version, err := a.load(ctx)
			return &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: version}}, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = prism.HistoryLabel
			return a.client.Watch(ctx, options)
		},
	}}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		cache.NewReflectorWithOptions(f, &corev1.ConfigMap{}, f, cache.ReflectorOptions{Name: "history"}).RunWithContext(ctx)
	})
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(time.Now().Truncate(time.Minute).Add(time.Minute))):
			a.mu.Lock()
			a.settle()
			a.mu.Unlock()
		}
	}
}

// follower is a reflector's source and its store. Lists go through load, which leaves Replace nothing to do.
type follower struct {
	archive *Archive
	*cache.ListWatch
}

func (follower) IsWatchListSemanticsUnSupported() bool { return true }
func (follower) Replace([]any, string) error           { return nil }
func (follower) Resync() error                         { return nil }
func (f follower) Add(object any) error                { return f.Update(object) }

func (f follower) Update(object any) error {
	f.archive.observe(object.(*corev1.ConfigMap), false)
	return nil
}

func (f follower) Delete(object any) error {
	f.archive.observe(object.(*corev1.ConfigMap), true)
	return nil
}
