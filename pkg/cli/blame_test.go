package cli_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// overriding returns an override of one kind with a rule for each of the overriders. Rule i is on line 8+i.
func overriding(apiVersion, kind string, overriders ...string) string {
	text := "---\napiVersion: policy.karmada.io/v1alpha1\nkind: OverridePolicy\nmetadata: {name: o}\nspec:\n  " +
		selecting(apiVersion, kind) + "\n  overrideRules:\n"
	for _, rule := range overriders {
		text += "  - overriders: " + rule + "\n"
	}
	return text
}

var blamedLine = regexp.MustCompile(`(?m)^[# ]*(.*) # OverridePolicy default/o, rule (\d+)`)

// blamedLines returns the marked lines by rule.
func blamedLines(o outcome) map[int][]string {
	lines := map[int][]string{}
	for _, found := range blamedLine.FindAllStringSubmatch(o.Out, -1) {
		rule, _ := strconv.Atoi(found[2])
		lines[rule] = append(lines[rule], found[1])
	}
	return lines
}

func TestBlameMarksEachLineWithItsLastWriter(t *testing.T) {
	g := NewWithT(t)
	const container = "/spec/template/spec/containers/0"
	inRepository(t, map[string]string{"app.yaml": cluster + shopApp + shopIn("paris"), "o.yaml": overriding(
		"apps/v1", "Deployment",
		"{imageOverrider: [{component: Tag, operator: replace, value: '2'}]}",
		"{plaintext: [{operator: add, path: "+container+"/args, value: [-a, -b, -c]}]}",
		"{argsOverrider: [{containerName: main, operator: remove, value: [-a]}, "+
			"{containerName: main, operator: add, value: [-z]}]}",
		"{imageOverrider: [{component: Tag, operator: replace, value: '3'}]}",
		`{plaintext: [{operator: add, path: `+container+`/command, value: ["on", "a\nb # c\n"]}, `+
			`{operator: add, path: /spec/template/spec/volumes, value: [{name: v, emptyDir: {}}]}]}`,
	)})
	got := run(t, "", "render --blame --offline -f .")
	g.Expect(blamedLines(got)).To(Equal(map[int][]string{
		1: {"- -b", "- -c"}, 2: {"- -z"}, 3: {"image: shop:3"}, 4: {`- "on"`, "- |", "- emptyDir: {}", "name: v"},
	}))
	g.Expect(got).To(exits(0, "rule 0 (o.yaml:8): it applies, and no line is its own",
		"rule 2 (o.yaml:10): removed "+container+"/args/0", "image: shop:3 # OverridePolicy default/o, rule 3 (o.yaml:11)\n"))
	g.Expect(got.Out).To(MatchYAML(run(t, "", "render --offline -f .").Out))

	var answer struct{ Items []prism.ClusterManifest }
	g.Expect(json.Unmarshal([]byte(run(t, "", "render --blame -o json --offline -f .").Out), &answer)).To(Succeed())
	g.Expect(answer.Items[0].Cluster).To(Equal("paris"))
	g.Expect(answer.Items[0].Blame[3].Written).To(Equal([]string{container + "/image"}))

	g.Expect(run(t, "", "render --blame --offline -f . --output-dir out")).To(exits(0))
	g.Expect(os.ReadFile("out/paris/default_deployment.apps_shop.yaml")).To(ContainSubstring("image: shop:3 # Override"))
}

func TestBlameLeavesOutWhatKarmadaWritesLater(t *testing.T) {
	// A dependency has no claim, and so no labels or annotations until the override adds the maps.
	pod := "---\napiVersion: v1\nkind: Pod\nmetadata: {name: p}\n" +
		"spec: {containers: [{name: c, image: c, envFrom: [{secretRef: {name: db}}]}]}\n"
	input := cluster + secret + pod + policy("p", selecting("v1", "Pod")+"\n  propagateDeps: true") + overriding(
		"v1", "Secret",
		"{plaintext: [{operator: add, path: /metadata/labels, value: {a/b: c}}]}",
		"{plaintext: [{operator: add, path: /metadata/annotations, value: {d: e}}]}",
		"{plaintext: [{operator: replace, path: /data/password, value: b3RoZXI=}]}",
	)
	NewWithT(t).Expect(blamedLines(run(t, input, "render secret/db --blame --offline -f -"))).To(Equal(map[int][]string{
		0: {"a/b: c"}, 1: {"d: '***'"}, 2: {"password: '***'"},
	}))
}
