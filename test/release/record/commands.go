package main

const (
	snapshot = " --offline -f snapshot.yaml"
	files    = " --offline -f objects.yaml -f clusters.yaml"
)

// commands are the command lines that the tests run, in the folder of the fixtures.
var commands = map[string]string{
	"explain-on-unmatch":     "kubectl-prism explain deploy/web secret/login -n shop -o json" + snapshot,
	"explain-wildcard":       "kubectl-prism explain cm/bundled clusterrole/shop-reader -n shop -o json" + snapshot,
	"explain-cleanup":        "kubectl-prism explain cm/leaving -n shop -o json" + snapshot,
	"explain-policy-deleted": "kubectl-prism explain cm/abandoned -n shop -o json" + snapshot,
	"explain-policies":       "kubectl-prism explain pp/web op/mirror cpp/shop-bundle -n shop -o json" + snapshot,
	"render":                 "kubectl-prism render deploy/web -n shop -o json" + snapshot,
	"check":                  "kubectl-prism check -n shop -o json" + snapshot,
	"explain-rescheduled":    "kubectl-prism explain widget/late -n shop -o json" + snapshot,
	"explain-cluster":        "kubectl-prism explain cluster/member2 -o json" + snapshot,
	"actions":                "kubectl-prism actions -n shop -o json" + snapshot,
	"drill":                  "kubectl-prism drill member2 -n shop -o json" + snapshot,

	"diff": "kubectl-prism diff -f change.yaml --delete pp/waiting -n shop -o json --base snapshot.yaml",

	"files-explain": "kubectl-prism explain cm/blocked -n shop -o json" + files,
	"files-check":   "kubectl-prism check -o json" + files,

	"exit-explain-missing": "kubectl-prism explain deploy/missing" + files,
	"exit-render":          "kubectl-prism render deploy/web -o yaml" + files,
	"exit-check-never":     "kubectl-prism check --fail-on=never" + files,
	"exit-check-warning":   "kubectl-prism check --fail-on=warning" + files,
	"exit-render-gates":    "kubectl-prism render deploy/web --feature-gates=Failover=true,AllBeta=true" + files,
	"exit-check-no-file":   "kubectl-prism check --offline -f missing.yaml",
	"exit-diff-same":       "kubectl-prism diff --base objects.yaml --base clusters.yaml -f clusters.yaml",
	"exit-diff-markdown":   "kubectl-prism diff --base snapshot.yaml -f change.yaml -o markdown",
	"exit-unknown-command": "kubectl-prism nonsense",
	"exit-server-version":  "karmada-prism --version",
	"exit-server-bad-flag": "karmada-prism --reconcile=nonsense",
}
