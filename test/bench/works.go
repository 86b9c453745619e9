package main

import (
	"context"
	"sync"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// workWatcher counts the Works of bindings. It watches only metadata, to add little load.
type workWatcher struct {
	mu         sync.Mutex
	created    int
	overridden map[cache.ObjectName]bool
}

func watchWorks(ctx context.Context, config *rest.Config) (*workWatcher, error) {
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	works := schema.GroupVersion(workv1alpha1.GroupVersion).WithResource("works")
	informer := metadatainformer.NewFilteredMetadataInformer(client, works, "", 0, nil,
		func(options *metav1.ListOptions) {
			options.LabelSelector = workv1alpha2.ResourceBindingPermanentIDLabel
		}).Informer()
	w := &workWatcher{overridden: map[cache.ObjectName]bool{}}
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { w.add(1) },
		DeleteFunc: func(any) { w.add(-1) },
		UpdateFunc: func(_, object any) { w.update(object.(*metav1.PartialObjectMetadata)) },
	}); err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	return w, ctx.Err()
}

func (w *workWatcher) add(n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.created += n
}

func (w *workWatcher) update(work *metav1.PartialObjectMetadata) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if work.Annotations[util.AppliedClusterOverrides] != "" {
		w.overridden[cache.MetaObjectToName(work)] = true
	}
}

func (w *workWatcher) counts() (created, overridden int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.created, len(w.overridden)
}
