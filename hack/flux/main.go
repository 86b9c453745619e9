// Flux applies the manifests on its standard input and waits for them, as Flux's kustomize-controller does for a
// Kustomization with `wait: true`, through the same libraries. The e2e suite judges Karmada's status with it.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/clusterreader"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/pkg/runtime/statusreaders"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/utils"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
)

func main() {
	namespace := flag.String("namespace", "default", "the namespace of the objects")
	timeout := flag.Duration("timeout", time.Minute, "how long to wait")
	flag.Parse()
	if err := run(*namespace, *timeout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(namespace string, timeout time.Duration) error {
	objects, err := utils.ReadObjects(os.Stdin)
	if err != nil {
		return err
	}
	for _, object := range objects {
		object.SetNamespace(namespace)
	}
	server, err := config.GetConfig()
	if err != nil {
		return err
	}
	kube, err := client.New(server, client.Options{})
	if err != nil {
		return err
	}
	poller := polling.NewStatusPoller(kube, kube.RESTMapper(), polling.Options{
		ClusterReaderFactory: engine.ClusterReaderFactoryFunc(clusterreader.NewDirectClusterReader),
		CustomStatusReaders:  []engine.StatusReader{statusreaders.NewCustomJobStatusReader(kube.RESTMapper())},
	})
	manager := ssa.NewResourceManager(kube, poller,
		ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	changes, err := manager.ApplyAll(context.Background(), objects, ssa.DefaultApplyOptions())
	if err != nil {
		return err
	}
	fmt.Println(changes)
	return manager.Wait(objects, ssa.WaitOptions{Interval: 250 * time.Millisecond, Timeout: timeout, FailFast: true})
}
