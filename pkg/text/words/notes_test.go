package words_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/text/words"
)

func TestEachTextIsSaidOnce(t *testing.T) {
	var list words.Notes
	list.Add("assumed", "x")
	for subject := range strings.FieldsSeq("a a b c d e f g") {
		list.Add("left out", subject)
	}
	list.Add("assumed", "y")
	NewWithT(t).Expect(list.Lines()).To(Equal([]string{"assumed: x, y", "left out: a, b, c, d, e and 2 more"}))
}
