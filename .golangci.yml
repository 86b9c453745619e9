version: "2"

run:
  timeout: 30m
  allow-serial-runners: true
  build-tags: [packaging, guides, upgrade]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - forbidigo
    - ginkgolinter
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    forbidigo:
      forbid:
        - pattern: ^(util\.ClusterMatches|helper\.Obtain(BindingSpecExistingClusters|ClustersWithPurgeModeDirectly))$
          msg: it is right only for the linked version of Karmada; use pkg/karmada
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/onsi/gomega/gstruct
  exclusions:
    presets:
      - std-error-handling
    rules:
      - {path: ^(pkg/karmada|test)/, linters: [forbidigo]}
    paths:
      - node_modules

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
