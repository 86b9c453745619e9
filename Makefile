.DEFAULT_GOAL := help

# Tests, tools and releases are built alike, so that they share one build cache.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

BIN := $(CURDIR)/bin
PROGRAMS := karmada-prism kubectl-prism
GENERATORS := $(addprefix bin/,deepcopy-gen openapi-gen client-gen lister-gen informer-gen)
CONTROL_PLANE := $(addprefix bin/,etcd kube-apiserver kube-controller-manager kube-scheduler kubectl karmada-controller-manager karmada-scheduler karmada-webhook karmada-aggregated-apiserver)

KUBERNETES_VERSION := v1.36.4
KUBERNETES_LDFLAGS := -X k8s.io/component-base/version.gitVersion=$(KUBERNETES_VERSION) -X k8s.io/component-base/version.gitMajor=1 -X k8s.io/component-base/version.gitMinor=36
package_of = $(if $(filter etcd,$1),go.etcd.io/etcd/server/v3,$(if $(filter karmada-%,$1),github.com/karmada-io/karmada/cmd/$(1:karmada-%=%),k8s.io/kubernetes/cmd/$1))

# $(call go_build,MODULE,NAME,ARGUMENTS) renames the result into bin/, so that nobody runs a half-written program.
go_build = go -C $1 build -o "$(BIN)/.$2.$$$$" $3 && mv -f "bin/.$2.$$$$" bin/$2

MODE ?= stock

# The local control plane runs the Karmada that Prism links, unless this names another, such as v1.16.0.
export KARMADA_VERSION ?=
KARMADA_BIN := bin$(KARMADA_VERSION:%=/%)
OTHER_KARMADA := $(if $(KARMADA_VERSION),$(patsubst bin/%,$(KARMADA_BIN)/%,$(filter bin/karmada-%,$(CONTROL_PLANE))))
other_karmada_module = $$(go list -m -f '{{.Dir}}' github.com/karmada-io/karmada@$(KARMADA_VERSION))

.PHONY: help build tools demo test test-unit compile-race test-e2e test-upgrade test-soak test-guides test-alerts lint generate verify conformance bench $(PROGRAMS)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## /{printf "  %-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: $(PROGRAMS) ## Build karmada-prism and kubectl-prism into bin/

$(PROGRAMS):
	@echo "Building $@"
	@$(call go_build,.,$@,./cmd/$@)

tools: $(CONTROL_PLANE) $(OTHER_KARMADA) bin/kwok ## Build etcd, Kubernetes, Karmada and kwok into bin/

$(CONTROL_PLANE): bin/%: hack/controlplane/go.mod
	@echo "Building $* (the first time takes minutes)"
	@$(call go_build,hack/controlplane,$*,-ldflags '-s -w $(KUBERNETES_LDFLAGS)' $(call package_of,$*))

# Another Karmada is built in its own module, with its own dependencies.
bin/v%/karmada-e2e.test:
	@echo "Building the e2e suite of Karmada $(KARMADA_VERSION) (the first time takes minutes)"
	@go -C "$(other_karmada_module)" test -mod=readonly -c -vet=off -o "$(CURDIR)/$@" ./test/e2e/suites/base

$(OTHER_KARMADA): $(KARMADA_BIN)/karmada-%:
	@echo "Building karmada-$* $(KARMADA_VERSION) (the first time takes minutes)"
	@go mod download github.com/karmada-io/karmada@$(KARMADA_VERSION)
	@go -C "$(other_karmada_module)" build -mod=readonly -buildvcs=false -ldflags '-s -w' -o "$(CURDIR)/$@" ./cmd/$*

bin/kwok: hack/kwok/go.mod
	@echo "Building kwok"
	@$(call go_build,hack/kwok,kwok,-ldflags '-s -w' sigs.k8s.io/kwok/cmd/kwok)

bin/flux-apply: hack/flux/main.go hack/flux/go.mod
	@echo "Building flux-apply"
	@$(call go_build,hack/flux,flux-apply,-ldflags '-s -w' .)

demo: tools build ## Run Karmada, two members and Prism with the examples, until Ctrl-C
	@$(call go_build,.,demo,./hack/demo)
	@exec bin/demo $(ARGS)

test: test-unit ## Run all Go tests: test-unit, then test-e2e
	@$(MAKE) --no-print-directory test-e2e

# The suites that start a control plane, beside test/e2e and those behind a build tag.
PLANE_SUITES := test/controlplane test/release
UNIT_PACKAGES = $$(go list ./... | grep -v $(patsubst %,-e '/%$$',test/e2e $(PLANE_SUITES)))

# The race detector needs cgo, and so a C compiler. It makes seeded tests ten times slower, so they run in a short
# form under it, and then whole without it. Vetting is left to lint.
SLOW_PACKAGES := ./test/parity ./pkg/redact ./pkg/whatif/preview ./pkg/input/interpreter ./pkg/history/archive
# These are slow under it too, and start no goroutine of their own.
SERIAL_PACKAGES := pkg/engine/advice pkg/engine/rules artifacts/interpreters
RACE_PACKAGES = $$(go list $(UNIT_PACKAGES) | grep -v $(patsubst %,-e '/%$$',$(SERIAL_PACKAGES)))

test-unit: build ## Run the tests that need no control plane, parity included; RACE=1 adds the race detector
ifdef RACE
	CGO_ENABLED=1 go test -race -short -vet=off -timeout 30m $(RACE_PACKAGES)
endif
	go test -vet=off -timeout 30m $(if $(RACE),$(SLOW_PACKAGES) $(SERIAL_PACKAGES:%=./%),$(UNIT_PACKAGES))

# CI fills the build cache with this while other suites wait.
compile-race:
	CGO_ENABLED=1 go list -race -export -test $(RACE_PACKAGES) >/dev/null

# Each process has a control plane of its own.
PROCS ?= 2
e2e = HELM='$(HELM)' bin/ginkgo --procs=$(PROCS) --vet=off --fail-on-empty --no-color -v

# Go's test cache cannot see the programs in bin/, hence -count=1. The seed orders the specs and picks their edits.
test-e2e: tools build bin/ginkgo bin/flux-apply ## Run the suites that need a control plane; ARGS go to Ginkgo
	go test -p 1 -count=1 -timeout 30m $(PLANE_SUITES:%=./%)
	$(e2e) --label-filter='!soak' --seed=1 --timeout=1h $(ARGS) ./test/e2e

UPGRADE_FROM := v1.18.2

test-upgrade: build ## Upgrade the local control plane's Karmada under a Prism that runs in full
	@$(MAKE) --no-print-directory tools KARMADA_VERSION=$(UPGRADE_FROM)
	UPGRADE_FROM=$(UPGRADE_FROM) go test -tags=upgrade -v -count=1 ./test/upgrade

test-soak: tools build bin/ginkgo bin/flux-apply ## Run the e2e specs that take too long for every change
	$(e2e) --label-filter=soak --timeout=2h $(ARGS) ./test/e2e

test-guides: tools build ## Run the commands that the README and the guides show, on the demo
	@$(call go_build,.,demo,./hack/demo)
	go test -tags=guides -count=1 ./test/docs

test-alerts: ## Make each alert rule fire, with promtool
	promtool test rules artifacts/monitoring/rules_test.yaml

# The cache records absolute paths, so one that another checkout filled would defeat the rules that go by path.
lint: bin/golangci-lint ## Run go vet and golangci-lint
	go vet ./...
	GOLANGCI_LINT_CACHE="$(BIN)/lint-cache" bin/golangci-lint run ./...

bin/golangci-lint: hack/lint/go.mod
	@echo "Building golangci-lint (the first time takes minutes)"
	@$(call go_build,hack/lint,golangci-lint,github.com/golangci/golangci-lint/v2/cmd/golangci-lint)

generate: $(GENERATORS) ## Regenerate deepcopy, OpenAPI, clientset, listers and informers
	hack/generate.sh "$(BIN)"

verify: $(GENERATORS) ## Check generated code, formatting and go.mod files, changing nothing
	hack/verify.sh "$(BIN)"

$(GENERATORS): bin/%: hack/tools/go.mod
	@echo "Building $*"
	@$(call go_build,hack/tools,$*,k8s.io/$(if $(filter openapi-gen,$*),kube-openapi,code-generator)/cmd/$*)

conformance: tools karmada-prism bin/ginkgo $(KARMADA_BIN)/karmada-e2e.test ## Run Karmada's own e2e specs; MODE=stock|observe|assist|full
	go run ./test/conformance --mode=$(MODE) $(ARGS)

bin/ginkgo: hack/conformance/go.mod
	@echo "Building ginkgo"
	@$(call go_build,hack/conformance,ginkgo,github.com/onsi/ginkgo/v2/ginkgo)

bin/karmada-e2e.test: hack/conformance/go.mod
	@echo "Building Karmada's e2e suite (the first time takes minutes)"
	@go -C hack/conformance test -c -vet=off -o "$(BIN)/karmada-e2e.test" github.com/karmada-io/karmada/test/e2e/suites/base

bench: tools build ## Measure stock Karmada and Prism in turn; ARGS=--help lists the sizes
	go run ./test/bench $(ARGS)

-include web/web.mk hack/release/release.mk

# Without Helm 4, or micromamba to install it, the specs that run Helm are skipped.
test-e2e: $(if $(shell command -v micromamba),$(filter $(BIN)/%,$(HELM)))
