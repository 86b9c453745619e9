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
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - ginkgolinter
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      # The folders of pkg/ are layers, listed here from the top. No folder below one may import it.
      rules:
        cli:
          files: ["**/pkg/{gateway,install,server,reconcile,history,whatif,memo,input,engine,store,redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/cli, desc: it is a higher layer}
        gateway-install-server:
          files: ["**/pkg/{reconcile,history,whatif,memo,input,engine,store,redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/gateway, desc: it is a higher layer}
            - {pkg: github.com/karmada-prism/prism/pkg/install, desc: it is a higher layer}
            - {pkg: github.com/karmada-prism/prism/pkg/server, desc: it is a higher layer}
        reconcile-history:
          files: ["**/pkg/{whatif,memo,input,engine,store,redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/reconcile, desc: it is a higher layer}
            - {pkg: github.com/karmada-prism/prism/pkg/history, desc: it is a higher layer}
        whatif:
          files: ["**/pkg/{memo,input,engine,store,redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/whatif, desc: it is a higher layer}
        memo:
          files: ["**/pkg/{input,engine,store,redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/memo, desc: it is a higher layer}
        input:
          files: ["**/pkg/{engine,store,redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/input, desc: it is a higher layer}
        engine:
          files: ["**/pkg/{store,redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/engine, desc: it is a higher layer}
        store:
          files: ["**/pkg/{redact,model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/store, desc: it is a higher layer}
        redact:
          files: ["**/pkg/{model,karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/redact, desc: it is a higher layer}
        model:
          files: ["**/pkg/{karmada,text}/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/model, desc: it is a higher layer}
        karmada:
          files: ["**/pkg/text/**", "!$test"]
          deny:
            - {pkg: github.com/karmada-prism/prism/pkg/karmada, desc: it is a higher layer}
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
