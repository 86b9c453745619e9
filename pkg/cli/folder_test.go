package cli_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
)

func TestNamesStayInTheFolderAndApart(t *testing.T) {
	g := NewWithT(t)
	root := t.TempDir()
	out, err := session.NewFolder(root)
	g.Expect(err).NotTo(HaveOccurred())
	names := []string{"a:b", "a-b", "A-B", "../up", `..\up`, strings.Repeat("x", 300), strings.Repeat("x", 301)}
	for _, name := range names {
		g.Expect(out.Write(session.FileName("", name), ".yaml", func(p *display.Printer) { p.Say(name) })).To(Succeed())
	}
	g.Expect(os.ReadDir(root)).To(HaveLen(len(names)))
}
