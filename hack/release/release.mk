# The targets that package Prism, install it, and test the packages.
.PHONY: release push deploy test-packaging test-release test-install

# Without a tag, the version names the commit.
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || \
	echo v0.0.0-g$$(git describe --always --dirty --exclude '*'))
PLATFORMS ?= linux/amd64 linux/arm64 windows/amd64 darwin/arm64 darwin/amd64
IMAGE ?= ghcr.io/karmada-prism/prism
RELEASE_URL ?= https://github.com/karmada-prism/prism/releases/download/$(VERSION)
NAMESPACE ?= karmada-system

# Each is the program on the PATH, or else conda-forge's in bin/.
HELM ?= $(or $(shell command -v helm),$(BIN)/helm)
ACTIONLINT ?= $(or $(shell command -v actionlint),$(BIN)/actionlint)

release: bin/release $(filter $(BIN)/%,$(HELM)) ## Build the image, plugin archives and chart into dist/
	rm -rf dist
	bin/release --version='$(VERSION)' --platforms='$(PLATFORMS)' --image='$(IMAGE)' --url='$(RELEASE_URL)' \
		--helm='$(HELM)' --time=$$(git log -1 --format=%ct) build

push: bin/release ## Push the image in dist/ to IMAGE
	bin/release --image='$(IMAGE)' push

deploy: ## Build, push to IMAGE, and install the chart in Karmada's NAMESPACE; ARGS go to Helm
	$(if $(filter file,$(origin IMAGE)),$(error Set IMAGE to a name in your registry, like registry.example.com/prism))
	$(MAKE) release PLATFORMS='$(filter linux/%,$(PLATFORMS))'
	$(MAKE) push
	$(HELM) upgrade --install --reset-then-reuse-values prism dist/karmada-prism-*.tgz --namespace='$(NAMESPACE)' $(ARGS)

test-soak test-guides: $(filter $(BIN)/%,$(HELM))

test-packaging: $(filter $(BIN)/%,$(HELM) $(ACTIONLINT)) ## Check the chart and the workflows
	$(HELM) lint --strict artifacts/chart
	$(ACTIONLINT) .github/workflows/*.yaml
	HELM='$(HELM)' go test -tags=packaging -count=1 ./test/chart

test-release: $(filter $(BIN)/%,$(HELM)) ## Test the program that builds and pushes a release
	HELM='$(HELM)' go -C hack/release test -count=1 ./...

# The suite's own namespaces give it port 443 and Service names, and end every process with it.
test-install: tools bin/krew $(filter $(BIN)/%,$(HELM)) ## Install dist/ with Helm and krew, on the local control plane
	HELM='$(HELM)' go test -tags=packaging -v -count=1 -timeout=30m \
		-exec='unshare --map-root-user --net --mount --pid --kill-child --mount-proc' ./test/install $(ARGS)

bin/release: $(wildcard hack/release/*.go) hack/release/go.mod
	@echo "Building the release program"
	@$(call go_build,hack/release,release,.)

bin/krew: hack/krew/go.mod
	@echo "Building krew"
	@$(call go_build,hack/krew,krew,sigs.k8s.io/krew/cmd/krew)

$(BIN)/helm: CONDA_PACKAGE = kubernetes-helm=4.2
$(BIN)/actionlint: CONDA_PACKAGE = actionlint=1.7
$(BIN)/helm $(BIN)/actionlint:
	@command -v micromamba >/dev/null || { echo "Install $(@F), or micromamba to have it installed for you" >&2; exit 1; }
	micromamba create --quiet --yes --prefix '$@-conda' --channel conda-forge $(CONDA_PACKAGE)
	ln -sf $(@F)-conda/bin/$(@F) '$@'
