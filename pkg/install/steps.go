package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

const (
	requestTimeout = 30 * time.Second
	rolloutTimeout = 30 * time.Minute
)

// installation is Prism in both API servers.
type installation struct {
	setup         setup
	dashboard     bool
	rolloutStatus bool
	answerTimeout time.Duration
	karmada       *karmadaServer
	host          *hostCluster
}

// prepare gives the pods what they need to start: rights and kubeconfigs. The customizations need no pod, and so come
// here too, where a failure is tried again.
func (i *installation) prepare(ctx context.Context) error {
	objects, err := i.karmada.objectsFor(i.setup)
	if err != nil {
		return err
	}
	if err := i.karmada.ensureNamespace(ctx); err != nil {
		return err
	}
	if err := i.karmada.apply(ctx, slices.DeleteFunc(objects, isAPIService)...); err != nil {
		return err
	}
	// A maintainer that runs already may be first to a role.
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return i.karmada.grantNewGroups(ctx) }); err != nil {
		return err
	}
	if err := i.setRolloutStatus(ctx); err != nil {
		return err
	}
	server, err := i.karmada.serverCredential(ctx)
	if err != nil {
		return err
	}
	if err := i.issue(ctx, server); err != nil || !i.dashboard {
		return err
	}
	kubeconfig, err := i.karmada.kubeconfig("")
	if err != nil {
		return err
	}
	return i.host.applySecret(ctx, dashboardSecret, map[string][]byte{"kubeconfig": kubeconfig})
}

func (i *installation) setRolloutStatus(ctx context.Context) error {
	if i.rolloutStatus {
		return i.karmada.applyRolloutStatus(ctx)
	}
	return i.karmada.removeRolloutStatus(ctx)
}

// complete waits for the pods, takes away what only the old ones needed, and registers the API.
func (i *installation) complete(ctx context.Context) error {
	if err := await(ctx, rolloutTimeout, i.host.rolledOut); err != nil {
		return err
	}
	objects, err := i.karmada.objectsFor(i.setup)
	if err != nil {
		return err
	}
	if err := i.prune(ctx, objects); err != nil {
		return err
	}
	if err := i.register(ctx, objects[slices.IndexFunc(objects, isAPIService)]); err != nil {
		return err
	}
	if !i.setup.scraper {
		return nil
	}
	scraper, err := i.karmada.scraperCredential(ctx)
	if err != nil {
		return err
	}
	return i.issue(ctx, scraper)
}

func (i *installation) prune(ctx context.Context, needed []*unstructured.Unstructured) error {
	unneeded, err := allObjects()
	if err != nil {
		return err
	}
	for _, object := range needed {
		unneeded = slices.DeleteFunc(unneeded, func(o *unstructured.Unstructured) bool { return describe(o) == describe(object) })
	}
	if err := i.karmada.delete(ctx, unneeded...); err != nil {
		return err
	}
	secrets := []string{retiredSecret}
	if !i.dashboard {
		secrets = append(secrets, dashboardSecret)
	}
	if !i.setup.scraper {
		secrets = append(secrets, scraperSecret)
	}
	return i.host.deleteSecrets(ctx, secrets...)
}

// register leaves no APIService that does not answer, since that would block the deletion of every namespace.
func (i *installation) register(ctx context.Context, apiService *unstructured.Unstructured) error {
	if err := i.karmada.apply(ctx, apiService); err != nil {
		return err
	}
	err := await(ctx, i.answerTimeout, i.karmada.answers)
	if err == nil {
		klog.InfoS("Prism answers through the Karmada API server")
		return nil
	}
	err = fmt.Errorf("the Karmada API server gets no answer from %s, so Prism is not registered: %w", i.setup.serviceHost, err)
	return errors.Join(err, i.karmada.delete(context.WithoutCancel(ctx), apiService))
}

// remove deletes the APIService while the pods still answer. Their rights go before their state, so that they cannot
// store it again.
func (i *installation) remove(ctx context.Context) error {
	objects, err := allObjects()
	if err != nil {
		return err
	}
	if err := i.karmada.delete(ctx, objects[slices.IndexFunc(objects, isAPIService)]); err != nil {
		return err
	}
	if err := i.karmada.delete(ctx, objects...); err != nil {
		return err
	}
	if err := i.karmada.deleteState(ctx, objects); err != nil {
		return err
	}
	if err := i.karmada.removeRolloutStatus(ctx); err != nil {
		return err
	}
	return i.host.deleteSecrets(ctx, serverSecret, retiredSecret, dashboardSecret, scraperSecret)
}

// await repeats a check until it passes, and logs each new complaint. On a timeout it returns the last one.
func await(ctx context.Context, timeout time.Duration, check func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, time.Second, timeout, true, func(context.Context) (bool, error) {
		err := check(ctx)
		if err != nil && (last == nil || err.Error() != last.Error()) {
			klog.InfoS("Waiting", "reason", err)
		}
		last = err
		return err == nil, nil
	})
	if wait.Interrupted(err) && last != nil {
		return last
	}
	return err
}
