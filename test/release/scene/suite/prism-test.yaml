# This uses every key that a suite may have.
tests:
  - name: shop
    files: [../objects.yaml, ../clusters.yaml]
    settings: {reconcile: assist}
    golden: shop.golden
    expect:
      - object: deploy/web
        namespace: shop
        state: Propagated
        policy: pp/web
        clusters: [member1, member2]
        findings: [WildcardOutranked]
        fields:
          - {cluster: member2, path: "spec.template.spec.containers[0].image", value: "mirror.example.com/nginx:1.27"}
          - {path: spec.paused, absent: true}
      - {object: cm/bundled, namespace: shop, policy: cpp/shop-bundle}
      - {object: cm/blocked, namespace: shop, state: Blocked}
  - name: divided
    files: [manifests]
    kustomize: [overlay]
    exclude: [draft.yaml]
    namespace: shop
    failOn: error
    golden: divided.golden
    expect:
      - {object: deploy/till, replicas: {member1: 4, member2: 2}}
      - {object: cm/unselected, policy: none, clusters: []}
      - {object: pp/till, findings: []}
    survives:
      - {clusters: [member1]}
      - {selector: region=west}
      - {each: region, withEviction: true}
