package diff

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// edits returns a line for each field that changes in any cluster, with only the words of its value that do.
func edits(change *prism.ObjectChange) []string {
	lines := sets.New[string]()
	for _, m := range change.Manifests {
		for _, d := range m.Differences {
			lines.Insert(fieldOf(m, d) + ": " + edit(d.Before, d.After))
		}
	}
	return sets.List(lines)
}

// fieldOf returns the path of a difference with names in place of indexes. Each workload names its containers in its
// own way, so those are *, as are items with no name.
func fieldOf(m prism.ManifestChange, d prism.Difference) string {
	manifest := m.After
	if d.After == "" {
		manifest = m.Before
	}
	if manifest == nil {
		return d.Path
	}
	at, steps := gjson.ParseBytes(manifest.Raw), strings.Split(d.Path, "/")
	for i := 1; i < len(steps); i++ {
		inList := at.IsArray()
		if at = at.Get(gjson.Escape(jsonpointer.Unescape(steps[i]))); !inList {
			continue
		}
		if steps[i] = at.Get("name").Str; steps[i] == "" || strings.HasSuffix(strings.ToLower(steps[i-1]), "containers") {
			steps[i] = "*"
		}
	}
	return strings.Join(steps, "/")
}

var word = regexp.MustCompile(`[\w.*-]+|(?s:.)`)

func edit(before, after string) string {
	old, next := gjson.Parse(before), gjson.Parse(after)
	switch {
	case before == "":
		return "added, " + after
	case after == "":
		return "removed, " + before
	// A few words would not say where they are in a file, or what they set in a flag.
	case old.Type != gjson.String, next.Type != gjson.String, strings.ContainsAny(old.Str+next.Str, " \n="):
		return before + " → " + after
	}
	a, b := word.FindAllString(old.Str, -1), word.FindAllString(next.Str, -1)
	lead, trail := "", ""
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, lead = a[1:], b[1:], "…"
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b, trail = a[:len(a)-1], b[:len(b)-1], "…"
	}
	quote := func(words []string) string { return strconv.Quote(lead + strings.Join(words, "") + trail) }
	return quote(a) + " → " + quote(b)
}

const longestEdit = 200

// hasLongEdit reports whether a line of edits is too long to be shown whole.
func hasLongEdit(change *prism.ObjectChange) bool {
	return slices.ContainsFunc(edits(change), func(line string) bool { return len(line) > longestEdit || strings.Contains(line, `\n`) })
}
