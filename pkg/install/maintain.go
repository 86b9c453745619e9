package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/server/certs"
)

const (
	maintainInterval = 2 * time.Second
	// After this long without a good round the maintainer exits, so that its pod shows the fault before a token ends.
	maintainPatience = 10 * time.Minute
)

// maintain keeps the registration current until ctx ends. It creates nothing in the Karmada API server, and stores a
// token only for an account that exists, so it cannot undo a removal.
func (i *installation) maintain(ctx context.Context, kubeconfig, caFile string) error {
	lastGood := time.Now()
	err := wait.PollUntilContextCancel(ctx, maintainInterval, true, func(ctx context.Context) (bool, error) {
		switch err := i.maintainOnce(ctx, kubeconfig, caFile); {
		case err == nil:
			lastGood = time.Now()
		case time.Since(lastGood) > maintainPatience:
			return false, err
		case ctx.Err() == nil:
			klog.ErrorS(err, "Could not maintain the registration")
		}
		return false, nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (i *installation) maintainOnce(ctx context.Context, kubeconfig, caFile string) (err error) {
	// Karmada's own certificates are renewed too.
	if i.karmada, err = newKarmadaServer(kubeconfig); err != nil {
		return err
	}
	errs := []error{i.karmada.grantNewGroups(ctx), i.karmada.yieldRolloutStatus(ctx)}
	if caFile != "" {
		errs = append(errs, i.karmada.publishAuthority(ctx, caFile))
	}
	for _, find := range []func(context.Context) (credential, error){i.karmada.serverCredential, i.karmada.scraperCredential} {
		c, err := find(ctx)
		if err == nil {
			err = i.renew(ctx, c)
		}
		if !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// publishAuthority sets the APIService's caBundle, which cert-manager's injector does only in its own cluster.
func (k *karmadaServer) publishAuthority(ctx context.Context, caFile string) error {
	authority, err := os.ReadFile(caFile)
	if err != nil {
		return fmt.Errorf("reading --ca-file: %w", err)
	}
	if _, err := certutil.ParseCertsPEM(authority); err != nil {
		return fmt.Errorf("reading --ca-file: %w", err)
	}
	return certs.Publish(ctx, k.dynamic, authority)
}
