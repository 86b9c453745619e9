package render

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
)

// traced returns a variant on which rule i turned the i-th document into the next.
func traced(g *WithT, documents ...string) *Variant {
	values := make([]any, len(documents))
	v := &Variant{}
	for i, document := range documents {
		g.Expect(json.Unmarshal([]byte(document), &values[i])).To(Succeed())
		if i > 0 {
			v.trace(Step{Rule: i - 1}, "", values[i-1], values[i])
		}
	}
	return v
}

func TestTheWriterOfAnItemFollowsItThroughItsList(t *testing.T) {
	g := NewWithT(t)
	v := traced(g, `{"l":["a","b"]}`, `{"l":["a","b","c"]}`, `{"l":["d","a","b","c"]}`, `{"l":["d","b","c"]}`)
	g.Expect(v.Writer("/l/0")).To(HaveField("Rule", 1))
	g.Expect(v.Writer("/l/1")).To(BeNil())
	g.Expect(v.Writer("/l/2")).To(HaveField("Rule", 0))
	g.Expect(v.Edits).To(HaveEach(HaveField("Undone", BeEmpty())))

	v = traced(g, `{"l":["a"]}`, `{"l":["b","a"]}`, `{"l":["a"]}`)
	g.Expect(v.Writer("/l/0")).To(BeNil())
	g.Expect(v.Edits[0].Undone).To(ConsistOf(HaveField("Rule", 1)))
}

func TestALaterRuleUndoesOnlyWhatItChanges(t *testing.T) {
	g := NewWithT(t)
	v := traced(g, `{}`, `{"m":{"a/b":1,"c":1}}`, `{"m":{"a/b":1,"c":1,"d":1}}`, `{"m":{"a/b":2,"c":1,"d":1}}`)
	g.Expect(v.Edits[0].Undone).To(ConsistOf(And(HaveField("Rule", 2), HaveField("Path", "/m/a~1b"))))
	g.Expect(v.Writer("/m/c")).To(HaveField("Rule", 0))
	g.Expect(v.Writer("/m/d")).To(HaveField("Rule", 1))
	g.Expect(v.Writer("/m/a~1b")).To(HaveField("Rule", 2))
	g.Expect(v.Writer("/mm")).To(BeNil())
}

func TestItemsThatOnlyMoveAreNotWritten(t *testing.T) {
	g := NewWithT(t)
	v := traced(g, `{"l":["a","b","c","d","e"]}`, `{"l":["b","x","c","e","y"]}`)
	var written []string
	for _, item := range []string{"/l/0", "/l/1", "/l/2", "/l/3", "/l/4"} {
		if v.Writer(item) != nil {
			written = append(written, item)
		}
	}
	g.Expect(written).To(Equal([]string{"/l/1", "/l/4"}))
}
