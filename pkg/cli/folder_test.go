package cli

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/cli/display"
)

func TestNamesStayInTheFolderAndApart(t *testing.T) {
	g := NewWithT(t)
	root := t.TempDir()
	out, err := newFolder(root)
	g.Expect(err).NotTo(HaveOccurred())
	names := []string{"a:b", "a-b", "A-B", "../up", `..\up`, strings.Repeat("x", 300), strings.Repeat("x", 301)}
	for _, name := range names {
		g.Expect(out.write(fileName("", name), ".yaml", func(p *display.Printer) { p.Say(name) })).To(Succeed())
	}
	g.Expect(os.ReadDir(root)).To(HaveLen(len(names)))
}
