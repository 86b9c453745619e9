package main

// command is a command line that the tests run, in the folder of the fixtures.
type command struct {
	line string
	// live, if set, asks the server the same. Its answer is the one recorded.
	live string
}

const files = " --offline -f objects.yaml -f clusters.yaml"

// onSnapshot records the server's answer, which the snapshot must go on giving.
func onSnapshot(args string) command {
	return command{line: "kubectl-prism " + args + " --offline -f snapshot.yaml", live: "kubectl-prism " + args}
}

var commands = map[string]command{
	"explain-on-unmatch":     onSnapshot("explain deploy/web secret/login -n shop -o json"),
	"explain-wildcard":       onSnapshot("explain cm/bundled clusterrole/shop-reader -n shop -o json"),
	"explain-cleanup":        onSnapshot("explain cm/leaving -n shop -o json"),
	"explain-policy-deleted": onSnapshot("explain cm/abandoned -n shop -o json"),
	"explain-policies":       onSnapshot("explain pp/web op/mirror cpp/shop-bundle -n shop -o json"),
	"render":                 onSnapshot("render deploy/web -n shop -o json"),
	"check":                  onSnapshot("check -n shop -o json"),
	"diff": {
		line: "kubectl-prism diff -f change.yaml --delete pp/waiting -n shop -o json --base snapshot.yaml",
		live: "kubectl-prism diff -f change.yaml --delete pp/waiting -n shop -o json",
	},

	"files-explain": {line: "kubectl-prism explain cm/blocked -n shop -o json" + files},
	"files-check":   {line: "kubectl-prism check -o json" + files},

	"exit-explain-missing": {line: "kubectl-prism explain deploy/missing" + files},
	"exit-render":          {line: "kubectl-prism render deploy/web -o yaml" + files},
	"exit-check-never":     {line: "kubectl-prism check --fail-on=never" + files},
	"exit-check-warning":   {line: "kubectl-prism check --fail-on=warning" + files},
	"exit-render-gates":    {line: "kubectl-prism render deploy/web --feature-gates=Failover=true,AllBeta=true" + files},
	"exit-check-no-file":   {line: "kubectl-prism check --offline -f missing.yaml"},
	"exit-diff-same":       {line: "kubectl-prism diff --base objects.yaml --base clusters.yaml -f clusters.yaml"},
	"exit-diff-markdown":   {line: "kubectl-prism diff --base snapshot.yaml -f change.yaml -o markdown"},
	"exit-unknown-command": {line: "kubectl-prism nonsense"},
	"exit-server-version":  {line: "karmada-prism --version"},
	"exit-server-bad-flag": {line: "karmada-prism --reconcile=nonsense"},
}
