package cli_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var update = flag.Bool("update", false, "Write the files in testdata/golden, and do not compare them.")

// goldenDir is absolute, because the tests change folder.
var goldenDir, _ = filepath.Abs("testdata/golden")

// passing finds what belongs to one run: a time, or the version of a view.
var passing = regexp.MustCompile(`((?:Timestamp|Time|resourceVersion)"?: )"[^"]*"|(after )\w+s\b(:)`)

// expectGolden compares all that a command line wrote, and its exit code, with a file.
func expectGolden(t *testing.T, name, line string, got outcome) {
	t.Helper()
	g, path := NewWithT(t), filepath.Join(goldenDir, name+".golden")
	text := fmt.Sprintf("$ kubectl prism %s\n%s[stderr]\n%s[exit %d]\n", line, got.Out, got.Err, got.Code)
	text = passing.ReplaceAllString(text, "$1$2…$3")
	if *update {
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	}
	golden, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Split(text, "\n")).To(HaveExactElements(strings.Split(string(golden), "\n")),
		"if this is meant, run `go test ./pkg/cli -run Golden -update`")
}

func TestGoldenOutputForFiles(t *testing.T) {
	inRepository(t, map[string]string{
		"change.yaml": example(t, "10-storefront.yaml", "weight: 1", "weight: 4"),
		"regions.yaml": twoRegions + placed("Deployment", "a", 6, evenly, "") + placed("Deployment", "b", 6, evenly, "") +
			placed("StatefulSet", "db", 1, onlyParis, "volumeClaimTemplates: [{metadata: {name: data}}],"),
		"secret.yaml":       cluster + secret + policy("db", selecting("v1", "Secret")),
		"faulty/app.yaml":   cluster + shopApp + shopIn("rome"),
		"faulty/typo.yaml":  policy("typo", selecting("v1", "Secret")+"\n  priorty: 1"),
		"unread/app.yaml":   shopApp + osloAndRome,
		"unread/where.yaml": shopIn("{{ .Values.cluster }}"),
		"passes.yaml":       storefrontSuite,
		"fails.yaml": strings.Replace(storefrontSuite, "member2: 2", "member2: 3", 1) +
			"- {name: regions, files: [regions.yaml], survives: [{each: region}]}\n" +
			"- {name: findings, files: [manifests], failOn: error}\n" +
			"- {name: unread, files: [unread], failOn: error}\n",
	})
	NewWithT(t).Expect(os.CopyFS("manifests", os.DirFS(examples))).To(Succeed())
	const shop, data = " --offline -f manifests", " json yaml"
	for name, c := range map[string]struct{ line, formats string }{
		"actions":           {"actions" + shop, data},
		"actions-none":      {"actions --reconcile=assist -n lab" + shop, ""},
		"check":             {"check" + shop, data + " sarif junit github"},
		"check-clean":       {"check --offline -f secret.yaml", " junit"},
		"check-faulty":      {"check --offline -f faulty", " github junit"},
		"check-unread":      {"check --offline -f unread", " json github"},
		"diff":              {"diff --base manifests -f change.yaml", data + " markdown"},
		"diff-delete":       {"diff --base manifests --delete op/image-mirror,deploy/checkout --brief", ""},
		"diff-none":         {"diff --base manifests -f manifests --prune", " markdown"},
		"diff-unread":       {"diff --base secret.yaml -f unread", " markdown"},
		"drill":             {"drill paris --offline -f regions.yaml", data},
		"drill-each":        {"drill --each=region --brief --offline -f regions.yaml" + evictionOn, ""},
		"explain-object":    {"explain deploy/storefront" + shop, data},
		"explain-objects":   {"explain deploy/checkout cm/storefront-settings clusterrole/metrics-agent" + shop, ""},
		"explain-clusters":  {"explain deploy/a --all-clusters --offline -f regions.yaml", " yaml"},
		"plan-drain":        {"plan drain member2" + shop, " yaml"},
		"plan-drain-stuck":  {"plan drain paris --offline -f regions.yaml --output-dir plan", ""},
		"explain-policies":  {"explain pp/all-deployments op/image-mirror" + shop, " yaml"},
		"explain-cluster":   {"explain cluster/member2" + shop, " yaml"},
		"explain-not-found": {"explain cluster/member3" + shop, ""},
		"render":            {"render" + shop, data},
		"render-blame":      {"render deploy/storefront --cluster member2 --blame" + shop, " json"},
		"render-secret":     {"render --offline -f secret.yaml", ""},
		"test-passes":       {"test passes.yaml", ""},
		"test-fails":        {"test fails.yaml", ""},
	} {
		for format := range strings.SplitSeq(c.formats, " ") {
			name, line := name, c.line
			if format != "" {
				name, line = name+"."+format, line+" -o "+format
			}
			t.Run(name, func(t *testing.T) { expectGolden(t, name, line, run(t, "", line)) })
		}
	}
}

func TestGoldenOutputForAControlPlane(t *testing.T) {
	leftBehind, err := os.ReadFile("../../test/release/testdata/afe5d36/depot/stored/left-behind.json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	f := newFleet()
	f.had = "old"
	f.unconfirm()
	f.view.Status.Findings = []prism.Finding{{Reason: "HeldByBrake", Severity: prism.SeverityWarning}}
	f.view.Status.Actions = []prism.Action{{Type: "StartCleanup", Mode: prism.ModeAssist, Guarded: true, Message: "Why."}}
	f.answers["/version"] = "{}"
	f.answers["/apis/apiregistration.k8s.io/v1/apiservices/v1alpha1."+prism.GroupName] =
		`{"apiVersion":"apiregistration.k8s.io/v1","kind":"APIService","spec":{"service":{"namespace":"prism"}}}`
	f.answers["/apis/"+prism.SchemeGroupVersion.String()+"/effectivesettings"] = http.StatusForbidden
	f.answers["/api/v1/namespaces/prism/configmaps/"+prism.LeftBehindConfigMap] =
		strings.ReplaceAll(string(leftBehind), "depot", "shop")
	for name, line := range map[string]string{
		"actions-brake":    "actions",
		"doctor":           "doctor",
		"doctor.json":      "doctor -o json",
		"drift":            "drift",
		"drift.json":       "drift -o json",
		"left-behind":      "left-behind",
		"left-behind.yaml": "left-behind -o yaml",
		"wait":             waitOnce,
		"wait-rendered":    waitOnce + " --for=rendered",
	} {
		t.Run(name, func(t *testing.T) { expectGolden(t, name, line, f.run(t, line)) })
	}
}
