package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// outcome is all that a Load gives.
type outcome struct {
	// Objects holds the name and position of each.
	Objects, Notes, Warnings, Errors []string
}

func load(l files.Loader, paths string, kustomizations ...string) (o outcome) {
	read := l.Load(strings.Fields(paths), kustomizations)
	o.Notes, o.Warnings = read.Notes.Lines(), read.Warnings()
	for _, d := range read.Documents {
		o.Objects = append(o.Objects, d.GetName()+" "+d.Position())
	}
	for _, err := range files.Errors(read.Err()) {
		o.Errors = append(o.Errors, err.Error())
	}
	return o
}

const (
	deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n"
	container  = deployment + "  template:\n    spec:\n      containers:\n      - name: c\n"
)

func TestAFolderSkipsWhatIsNotAManifest(t *testing.T) {
	const foreign, template = "passed over what is not a manifest: f.yaml", "pass the output with -f -: f.yaml:"
	for name, c := range map[string]struct{ text, note string }{
		"kind":            {"kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes: []\n", foreign},
		"kubeadm":         {"apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n", foreign},
		"kubeconfig":      {"apiVersion: v1\nkind: Config\nclusters: []\n", foreign},
		"eksctl":          {"apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: x}\n", foreign},
		"Skaffold":        {"apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: x}\n", foreign},
		"karmadactl":      {"apiVersion: config.karmada.io/v1alpha1\nkind: KarmadaInitConfig\nspec: {}\n", foreign},
		"local config":    {second + "  annotations: {config.kubernetes.io/local-config: \"true\"}\n", foreign},
		"a list of kinds": {"apiVersion: pipecd.dev/v1beta1\nkind: Piped\nspec:\n- apiVersion: policy.karmada.io/v1alpha1\n", foreign},
		"values":          {"kind: DaemonSet\nreplicas: 2\n", foreign},
		"a CI job":        {"steps:\n\t- run: make\n", foreign},
		"a playbook":      {"- hosts: all\n- hosts: none\n", foreign},
		"comments":        {"# kind: Pod\n", "all comments: f.yaml"},
		"Go tag":          {container + "        image: {{ .Image }}\n", template + "10"},
		"Go statement":    {"{{- if .Enabled }}\n" + second + "{{- end }}\n", template + "1"},
		"Jinja":           {second + "data:\n  {% for t in all %}\n  {{ t }}: x\n  {% endfor %}\n", template + "6"},
		"quoted name":     {"apiVersion: v1\nkind: Pod\nmetadata:\n  name: \"{{ name }}-probe\"\n", template + "4 ({{ name }})"},
		"number":          {container + "        args: [\"${KEPT}\"]\n  replicas: ${REPLICAS}\n", template + "11 (${REPLICAS})"},
		"quantity":        {container + "        resources:\n          limits:\n            cpu: $CPU\n", template + "12 ($CPU)"},
		"label":           {second + "  labels:\n    version: ${TAG}\n", template + "6 (${TAG})"},
		"in a flow list":  {container + "        args: [a, ${B}]\n", template + "10"},
		"sed marker":      {second + "  namespace: __NAMESPACE__\n", template + "5 (__NAMESPACE__)"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			inFolder(t, map[string]string{"f.yaml": c.text, "good.yaml": first})
			got := load(files.Loader{}, ".")
			g.Expect(got.Notes).To(ConsistOf(HaveSuffix(c.note)))
			g.Expect(got).To(Equal(outcome{Objects: []string{"a good.yaml:1"}, Notes: got.Notes}))
			g.Expect(load(files.Loader{}, "f.yaml good.yaml").Errors).To(HaveLen(max(1, strings.Count(c.text, "hosts"))))
		})
	}
}

func TestAFolderDoesNotSkipErrors(t *testing.T) {
	const alert = second + "data:\n  rule: |\n    summary: {{ $labels.job }} is down\n    for: 1m\n    more: x\n"
	for name, c := range map[string]struct{ text, want string }{
		"no name":              {"apiVersion: apps/v1\nkind: Deployment\nspec: {}\n", "f.yaml:1: metadata.name is missing"},
		"no name, custom":      {"apiVersion: a.io/v1\nkind: Widget\nmetadata: {naem: x}\n", "f.yaml:3: metadata.name is missing"},
		"no name, Karmada's":   {"apiVersion: apps.karmada.io/v1alpha1\nkind: WorkloadRebalancer\n", "metadata.name is missing"},
		"no apiVersion":        {"kind: PropagationPolicy\nspec: {}\n", "f.yaml:1: apiVersion is missing"},
		"no kind":              {"apiVersion: policy.karmada.io/v1alpha1\n", "f.yaml:1: kind is missing"},
		"tab":                  {second + "\tnamespace: x\n", "f.yaml:5: a tab"},
		"tab beside an alert":  {alert + "  other: x\n\tmore: y\n", "a tab is used"},
		"typo beside variable": {policy + "  schedulerName: ${S}\n  priorty: 1\n", "f.yaml:7: PropagationPolicy web: unknown field"},
		"type beside variable": {policy + "  schedulerName: ${S}\n  priority: high\n", "f.yaml:7: PropagationPolicy web: spec.priority"},
		"UTF-16 unmarked":      {"a\x00:\x00", "f.yaml:1: this is not UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"f.yaml": c.text, "good.yaml": first})
			NewWithT(t).Expect(load(files.Loader{}, ".")).To(And(
				HaveField("Errors", ConsistOf(ContainSubstring(c.want))), HaveField("Objects", HaveLen(1))))
		})
	}
}

func TestScriptsAndAlertsAreNotTemplates(t *testing.T) {
	inFolder(t, map[string]string{
		"a.yaml": second + "data:\n  rule: '{{ $labels.job }}'\n  run: |\n    {{ if .X }}\n    echo ${HOME}\n",
		"b.yaml": container + "        image: app:${TAG}\n        args: [$(POD), \"${HOME}\"]\n",
	})
	NewWithT(t).Expect(load(files.Loader{}, ".")).To(Equal(outcome{Objects: []string{"b a.yaml:1", "web b.yaml:1"}}))
}

func TestAPolicyIsNeverSkippedSilently(t *testing.T) {
	inFolder(t, map[string]string{
		"good.yaml":              first,
		"chart/Chart.yaml":       "apiVersion: v2\nname: c\n",
		"chart/values.yaml":      "a: b\n",
		"chart/crds/x.yaml":      second,
		"chart/templates/a.yaml": second + "---\n" + policy,
		"jinja.yaml":             policy + "  priority: {{ rank }}\n",
		"policy.yaml.tpl":        "# A note.\n" + policy,
		"other.conf.j2":          "listen {{ port }}\n",
		"shell.yaml":             policy + "  priority: ${RANK}\n",
		"k/kustomization.yaml":   "patches: [{path: rank.yaml}]\n",
		"k/rank.yaml":            policy + "  priority: 2\n",
	})
	g, got := NewWithT(t), load(files.Loader{}, ".")
	g.Expect(got.Errors).To(BeEmpty())
	g.Expect(got.Objects).To(ConsistOf("a good.yaml:1", "b chart/crds/x.yaml:1"))
	g.Expect(got.Notes).To(ContainElement(MatchRegexp("Helm charts.*: chart$")))
	const unread = ": the answer leaves out this Karmada policy: "
	g.Expect(got.Warnings).To(HaveExactElements(
		HavePrefix("chart/templates/a.yaml:6"+unread+"it is part of a Helm chart"), HavePrefix("jinja.yaml:6"+unread),
		HavePrefix("k/rank.yaml:1"+unread+"it is a Kustomize patch"), HavePrefix("policy.yaml.tpl:2"+unread),
		HavePrefix("shell.yaml:6"+unread+"spec.priority holds ${RANK}")))
}

var overlays = map[string]string{
	"base/kustomization.yaml": "resources: [all.yaml]\n",
	"base/all.yaml":           first + "---\n" + deployment + "  replicas: 1\n",
	"prod/kustomization.yaml": "namePrefix: prod-\nresources: [../base]\npatches: [{path: scale.yaml}]\n" +
		"configMapGenerator: [{name: c, files: [k=data.yaml], options: {disableNameSuffixHash: true}}]\n",
	"prod/scale.yaml":      deployment + "  replicas: 9\n",
	"prod/data.yaml":       second,
	"prod/dispatcher.yaml": second,
}

func TestAWalkReadsKustomizeResourcesAndNotPatches(t *testing.T) {
	inFolder(t, overlays)
	g, got := NewWithT(t), load(files.Loader{}, ".")
	g.Expect(got.Objects).To(Equal([]string{"a base/all.yaml:1", "web base/all.yaml:10", "b prod/dispatcher.yaml:1"}))
	g.Expect(got.Notes).To(HaveExactElements(
		HaveSuffix(": prod/data.yaml, prod/scale.yaml"), HaveSuffix("use --repo or -k: prod")))
}

func TestABuildTakesThePlaceOfItsFiles(t *testing.T) {
	inFolder(t, overlays)
	g := NewWithT(t)
	g.Expect(load(files.Loader{}, ".", "prod")).To(Equal(outcome{Objects: []string{
		"b prod/dispatcher.yaml:1", "prod-a base/all.yaml:1", "prod-web base/all.yaml:10", "prod-c prod/kustomization.yaml:1",
	}}))
	documents := files.Loader{}.Load(nil, []string{"prod"}).Documents
	g.Expect(documents).To(HaveEach(HaveField("GetAnnotations()", BeEmpty())))
	g.Expect(documents[1].Object["spec"]).To(HaveKeyWithValue("replicas", int64(9)))
}

func TestGeneratedNamesAreDistinctAndRepeatable(t *testing.T) {
	const job = "---\napiVersion: batch/v1\nkind: Job\nmetadata: {generateName: run-}\n"
	inFolder(t, map[string]string{"a.yaml": job + job})
	NewWithT(t).Expect(load(files.Loader{}, ".")).To(And(
		HaveField("Objects", Equal([]string{"run-00001 a.yaml:2", "run-00002 a.yaml:6"})),
		HaveField("Notes", ConsistOf(ContainSubstring("generateName")))))
}

func TestExclude(t *testing.T) {
	inFolder(t, map[string]string{"r/a.yaml": first, "r/old/b.yaml": second, "r/x/old/c.yaml": second})
	for glob, left := range map[string]int{
		"old": 1, "old/": 1, "b.yaml": 2, "[bc].yaml": 1, "r/old": 2, "./old": 2, "x/old/*": 2, "**/old/*.yaml": 1, "x/**": 2,
	} {
		NewWithT(t).Expect(load(files.Loader{Exclude: []string{glob}}, "r")).To(And(
			HaveField("Objects", HaveLen(left)), HaveField("Notes", BeEmpty()), HaveField("Errors", BeEmpty())), glob)
	}
	g := NewWithT(t)
	g.Expect(load(files.Loader{Exclude: []string{"b.yaml"}}, "r/a.yaml r/old/b.yaml").Objects).To(HaveLen(1))
	g.Expect(load(files.Loader{Exclude: []string{"olde"}}, "r").Notes).To(ConsistOf("--exclude matches nothing: olde"))
	g.Expect(load(files.Loader{Exclude: []string{"[a"}}, "r").Errors).To(ConsistOf(HaveSuffix("is not a valid glob")))
}

func TestEveryInputMustGiveAnObject(t *testing.T) {
	inFolder(t, map[string]string{
		"good/a.yaml": first, "empty.yaml": "", "docs/values.yaml": "a: b", "k/kustomization.yaml": "resources: []\nnamespace: a",
	})
	g := NewWithT(t)
	got := load(files.Loader{Stdin: strings.NewReader("---\n# Source: nothing\n")}, "good empty.yaml docs -", "k")
	g.Expect(got.Errors).To(ConsistOf("there are no objects in empty.yaml", "there are no objects in docs",
		"there are no objects in k", HavePrefix("<stdin>: it is empty")))
	g.Expect(load(files.Loader{Exclude: []string{"good"}}, "good").Errors).To(ConsistOf("there are no objects in good"))
}

func TestTooLargeATreeIsRefusedUnread(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{filepath.Join(strings.Repeat("d/", files.MaxFolderDepth+2), "a.yaml"): first})
	g.Expect(load(files.Loader{}, "d").Errors).To(ConsistOf("d: its folders nest deeper than the limit of 100"))
	g.Expect(os.Mkdir("big", 0o700)).To(Succeed())
	for i := range files.MaxTotalBytes/files.MaxBytes + 1 {
		path := fmt.Sprintf("big/%d.yaml", i)
		g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
		g.Expect(os.Truncate(path, files.MaxBytes)).To(Succeed())
	}
	g.Expect(load(files.Loader{}, "big").Errors).
		To(ConsistOf(HavePrefix("big: the input is over the limit of 100000 files or 1024 MiB")))
}

func TestAFieldIsPlacedInThePatchThatSetsIt(t *testing.T) {
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml]\n",
		"base/web.yaml":           deployment + "  replicas: 1\n  paused: true\n  minReadySeconds: 1\n",
		"prod/scale.yaml":         deployment + "  replicas: 9\n",
		"prod/kustomization.yaml": `namePrefix: prod-
resources: [../base]
patches:
- path: scale.yaml
- target: {kind: Deployment}
  patch: |-
    - op: replace
      path: /spec/paused
      value: false
`,
	})
	d := files.Loader{}.Load(nil, []string{"prod"}).Documents[0]
	for field, want := range map[string]string{
		"": "base/web.yaml:1", "spec.minReadySeconds": "base/web.yaml:8",
		"spec.replicas": "prod/scale.yaml:6", "spec.paused": "prod/kustomization.yaml:9",
	} {
		NewWithT(t).Expect(d.PositionOf(field).String()).To(Equal(want), field)
	}
}

func TestABadIndentIsPlacedAsKubectlPlacesIt(t *testing.T) {
	text := policy + "  placement:\n    clusterAffinity:\n" + strings.Repeat("      # A note.\n", 22) +
		"      clusterNames: [a]\n   replicaScheduling: {}\n"
	_, kubectls := yaml.YAMLToJSON([]byte(text))
	_, err := files.Parse("f.yaml", []byte(text))
	g := NewWithT(t)
	g.Expect(kubectls).To(MatchError(ContainSubstring("line 30:")))
	g.Expect(err).To(MatchError(HavePrefix("f.yaml:30: invalid YAML")))
}
