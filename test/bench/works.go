package main

import (
	"context"
	"math/rand/v2"
	"strings"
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
	// ofDeployments are those that were created for one.
	ofDeployments []cache.ObjectName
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
		AddFunc:    func(object any) { w.create(object.(*metav1.PartialObjectMetadata)) },
		DeleteFunc: func(any) { w.delete() },
		UpdateFunc: func(_, object any) { w.update(object.(*metav1.PartialObjectMetadata)) },
	}); err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	return w, ctx.Err()
}

func (w *workWatcher) create(work *metav1.PartialObjectMetadata) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.created++
	if strings.HasSuffix(work.Annotations[workv1alpha2.ResourceBindingNameAnnotationKey], "-deployment") {
		w.ofDeployments = append(w.ofDeployments, cache.MetaObjectToName(work))
	}
}

func (w *workWatcher) delete() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.created--
}

// pick returns the Work of a Deployment, if there is one.
func (w *workWatcher) pick(random *rand.Rand) (cache.ObjectName, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.ofDeployments) == 0 {
		return cache.ObjectName{}, false
	}
	return w.ofDeployments[random.IntN(len(w.ofDeployments))], true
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
