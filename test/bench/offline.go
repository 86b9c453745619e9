package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"
)

const offlineRow = "offline"

// benchmarkOffline has the plugin check the load as a file, beside kubectl merely reading it.
func benchmarkOffline(ctx context.Context, l load, runs int) error {
	dir, err := os.MkdirTemp("", "prism-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "load.yaml")
	text, err := l.asYAML()
	if err := errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
		return err
	}
	results := &table{}
	for range runs {
		if err := errors.Join(
			timeCommand(exec.CommandContext(ctx, "bin/kubectl", "label", "--local", "-f", file, "read=true", "-o", "name"), results.column(stockSide)),
			timeCommand(exec.CommandContext(ctx, "bin/kubectl-prism", "check", "--offline", "-f", file), results.column(prismSide)),
		); err != nil {
			return err
		}
	}
	fmt.Printf("\nkubectl label --local, against kubectl prism check --offline, on %d Deployments.\n\n%s", l.workloads, results)
	return nil
}

func timeCommand(command *exec.Cmd, results column) error {
	began := time.Now()
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.500s", command.Path, err, out)
	}
	used := command.ProcessState
	results.add("Reading the file", seconds, time.Since(began).Seconds())
	results.add("Reading the file: CPU", seconds, (used.UserTime() + used.SystemTime()).Seconds())
	return nil
}

func (l load) asYAML() ([]byte, error) {
	var objects []runtime.Object
	for i := range l.clusters {
		objects = append(objects, &clusterv1alpha1.Cluster{
			TypeMeta:   metav1.TypeMeta{APIVersion: clusterv1alpha1.GroupVersion.String(), Kind: "Cluster"},
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("pull", i+1)}, Spec: clusterv1alpha1.ClusterSpec{SyncMode: clusterv1alpha1.Pull},
		})
	}
	for i := range l.workloads {
		namespace, name := l.workload(i)
		c, d, p := configMap(name), deployment(name), l.policy(name)
		c.Namespace, d.Namespace, p.Namespace = namespace, namespace, namespace
		c.TypeMeta, d.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}
		p.TypeMeta = metav1.TypeMeta{APIVersion: policyv1alpha1.GroupVersion.String(), Kind: "PropagationPolicy"}
		objects = append(objects, c, d, p)
	}
	var text bytes.Buffer
	var printer printers.YAMLPrinter
	for _, object := range objects {
		if err := printer.PrintObj(object, &text); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}
