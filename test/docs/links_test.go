package docs_test

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var (
	codeBlock    = regexp.MustCompile("(?s)```.*?```")
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation  = regexp.MustCompile(`[^a-z0-9_ -]`)
	relativeLink = regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`)
	pageName     = regexp.MustCompile(`\b(docs/[\w/-]+\.md)(?:#([\w-]+))?`)
)

// projectFiles lists what people wrote, in Markdown pages and other files.
func projectFiles(t *testing.T) (pages, others []string) {
	t.Helper()
	skipped := []string{".git", "bin", "dist", "generated", "node_modules", "testdata"}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(skipped, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			pages = append(pages, name)
		case entry.Type().IsRegular():
			others = append(others, name)
		}
		return nil
	})
	NewWithT(t).Expect(pages, err).NotTo(BeEmpty())
	return pages, others
}

func prose(t *testing.T, page string) string { return codeBlock.ReplaceAllString(read(t, page), "") }

func expectTarget(t *testing.T, from, target, anchor string) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(filepath.Join(root, target)).To(BeAnExistingFile(), "%s links to it", from)
	if anchor == "" {
		return
	}
	var anchors []string
	for _, found := range heading.FindAllStringSubmatch(prose(t, target), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	g.Expect(anchors).To(ContainElement(anchor), "%s links to %s#%s", from, target, anchor)
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages, _ := projectFiles(t)
	for _, page := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(prose(t, page), -1) {
			expectTarget(t, page, path.Join(path.Dir(page), cmp.Or(link[1], path.Base(page))), link[2])
		}
	}
}

// The links in findings' texts are checked above, in the tables that are made from them.
func TestEveryPageThatCodeAndArtifactsNameExists(t *testing.T) {
	_, files := projectFiles(t)
	named := 0
	for _, file := range files {
		for _, name := range pageName.FindAllStringSubmatch(read(t, file), -1) {
			expectTarget(t, file, name[1], name[2])
			named++
		}
	}
	NewWithT(t).Expect(named).NotTo(BeZero())
}
