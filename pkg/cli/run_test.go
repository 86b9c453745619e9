package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/karmada-prism/prism/pkg/cli"
)

// examples is absolute, because some tests change folder.
var examples, _ = filepath.Abs("../../artifacts/examples")

type outcome struct {
	Code     int
	Out, Err string
}

// run runs a command line, in which EXAMPLES stands for that folder, with no kubeconfig.
func run(t *testing.T, stdin, line string) outcome {
	t.Helper()
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("COLUMNS", "")
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "EXAMPLES", examples)
	}
	var out, errOut strings.Builder
	code := cli.Run(t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &out, ErrOut: &errOut})
	return outcome{code, out.String(), errOut.String()}
}

// exits matches an outcome by its code, and by parts of its output in order.
func exits(code int, parts ...string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Out", holds(parts...)))
}

func fails(parts ...string) OmegaMatcher {
	return And(HaveField("Code", 2), HaveField("Err", holds(parts...)))
}

func holds(parts ...string) OmegaMatcher {
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	return MatchRegexp("(?s)" + strings.Join(parts, ".*"))
}

func example(t *testing.T, name string, replacements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(examples, name)) //nolint:gosec // The repository's own file.
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return strings.NewReplacer(replacements...).Replace(string(data))
}

const (
	cluster = "---\napiVersion: cluster.karmada.io/v1alpha1\nkind: Cluster\nmetadata: {name: paris}\n"
	secret  = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: hunter2}\n"
)

func policy(name, spec string) string {
	return "---\napiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata: {name: " + name + "}\nspec:\n  " + spec + "\n"
}

func selecting(apiVersion, kind string) string {
	return "resourceSelectors: [{apiVersion: " + apiVersion + ", kind: " + kind + "}]"
}

func TestBadCommandLinesSayWhatToDo(t *testing.T) {
	for line, want := range map[string]string{
		"explian":                                                  "did you mean explain?",
		"explain":                                                  "name an object",
		"explain deploy/x":                                         "there is no kubeconfig",
		"explain deploy/x --offline":                               "--offline and -f or -k go together",
		"check -f EXAMPLES":                                        "--offline and -f or -k go together",
		"check --reconcile=full":                                   "--reconcile needs --offline",
		"check --offline -f EXAMPLES -f -":                         "<stdin>: it is empty",
		"check --offline -f /dev/null":                             "there are no objects in /dev/null",
		"check --offline -f EXAMPLES --fail-on bad":                `"bad" is not one of`,
		"check --offline -f EXAMPLES -o xml":                       "use one of json, yaml",
		"check --offline -f EXAMPLES -l a==b==c":                   "found '=='",
		"check --offline -f EXAMPLES --reconcile=all":              `"all" is not one of`,
		"check --offline -f EXAMPLES --feature-gates=Failovr=true": "did you mean Failover?",
		"check --offline -f EXAMPLES --karmada-version=v1.20":      "cannot tell what v1.20 does",
		"explain storefront --offline -f EXAMPLES":                 "use TYPE/NAME",
		"explain deploy/storefrnt --offline -f EXAMPLES":           "did you mean storefront?",
		"explain pp/storefront -n lab --offline -f EXAMPLES":       "did you mean -n shop?",
		"render --cluster mars --offline -f EXAMPLES":              `no cluster named "mars"`,
		"render deploy/checkout --offline -f EXAMPLES":             "does not go to any cluster",
		"render pp/checkout --offline -f EXAMPLES":                 "is a policy",
		"render --offline -f EXAMPLES --output-dir EXAMPLES":       "is not empty",
		"diff":                       "give a change",
		"diff --offline -f EXAMPLES": "need --base",
		"diff --base - -f -":         "only one of",
		"diff --base EXAMPLES --delete pp/checkout --prune": "--prune needs -f",
		"diff --base EXAMPLES --delete pp/absent":           "PropagationPolicy absent is not in the base",
		"snapshot -n shop": "takes no -n",
	} {
		t.Run(line, func(t *testing.T) { NewWithT(t).Expect(run(t, "", line)).To(And(fails(want), HaveField("Out", ""))) })
	}
}

func TestCompletion(t *testing.T) {
	g := NewWithT(t)
	g.Expect(run(t, "", "__complete explain --offline -f EXAMPLES deploy/").Out).To(HavePrefix("deploy/checkout\ndeploy/storefront\n:"))
	g.Expect(run(t, "", "__complete explain --offline -f EXAMPLES over").Out).To(HavePrefix("overridepolicy/image-mirror\n:"))
	g.Expect(run(t, "", "__complete render --offline -f EXAMPLES --cluster m").Out).To(HavePrefix("member1\nmember2\n:"))
}
