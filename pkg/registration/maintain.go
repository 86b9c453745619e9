package registration

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/klog/v2"
)

const maintainInterval = 2 * time.Second

// maintainedRoles reach objects of every kind.
var maintainedRoles = []string{appName + ":observe", appName + ":claims"}

// maintain keeps the registration current until ctx ends. It creates nothing, so it cannot undo a removal.
func (k *karmadaServer) maintain(ctx context.Context, caFile string) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := k.grantNewGroups(ctx)
		if caFile != "" {
			err = errors.Join(err, k.publishAuthority(ctx, caFile))
		}
		if err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Could not maintain the registration")
		}
	}, maintainInterval)
}

func (k *karmadaServer) grantNewGroups(ctx context.Context) error {
	groups, err := servedGroups(k.kube.Discovery())
	if err != nil {
		return err
	}
	roles := k.kube.RbacV1().ClusterRoles()
	for _, name := range maintainedRoles {
		role, err := roles.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue // This mode does without it.
		} else if err != nil {
			return err
		}
		added := addGroups(role.Rules, groups)
		if len(added) == 0 {
			continue
		}
		if _, err := roles.Update(ctx, role, metav1.UpdateOptions{}); err != nil {
			return err
		}
		klog.InfoS("Granted new API groups", "role", name, "groups", added)
	}
	return nil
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
	published, err := k.caBundle(ctx)
	if apierrors.IsNotFound(err) {
		return nil // It is registered once the pods are ready.
	}
	if err != nil || string(published) == string(authority) {
		return err
	}
	patch := fmt.Appendf(nil, `{"spec":{"caBundle":%q}}`, base64.StdEncoding.EncodeToString(authority))
	_, err = k.dynamic.Resource(apiServices).Patch(ctx, apiServiceName, types.MergePatchType, patch, metav1.PatchOptions{})
	if err == nil {
		klog.InfoS("Published the certificate authority")
	}
	return err
}
