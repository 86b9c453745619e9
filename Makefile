BIN := $(CURDIR)/bin
KUBERNETES_VERSION := v1.35.4
KUBERNETES_LDFLAGS := -X k8s.io/component-base/version.gitVersion=$(KUBERNETES_VERSION) -X k8s.io/component-base/version.gitMajor=1 -X k8s.io/component-base/version.gitMinor=35
CONTROL_PLANE := $(addprefix bin/,etcd kube-apiserver kube-controller-manager kubectl karmada-controller-manager karmada-scheduler karmada-webhook karmada-aggregated-apiserver)

package_of = $(if $(filter etcd,$1),go.etcd.io/etcd/server/v3,$(if $(filter karmada-%,$1),github.com/karmada-io/karmada/cmd/$(1:karmada-%=%),k8s.io/kubernetes/cmd/$1))

tools: $(CONTROL_PLANE)
$(CONTROL_PLANE): bin/%: hack/controlplane/go.mod
	@echo "Building $* (the first time takes minutes)"
	@go -C hack/controlplane build -ldflags '-s -w $(KUBERNETES_LDFLAGS)' -o $(BIN)/$* $(call package_of,$*)
