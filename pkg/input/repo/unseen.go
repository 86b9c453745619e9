package repo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// nameTheValues is the remedy for a chart that was rendered without some of its inputs.
const nameTheValues = "Name the chart and its values files under charts in " + files.TestFile + "."

// markUnfollowed makes an edit of a deployer a gap for the sources at the paths that it names.
func (t *Tree) markUnfollowed(d *files.Document) {
	var prefixes []string
	visitTexts(d.Object["spec"], "", "", func(_, field, text string) {
		if field == "path" {
			prefixes = append(prefixes, strings.TrimLeft(text[:strings.IndexAny(text+"*", "{*?[")], "./"))
		}
	})
	// A path that is all template is one of those that its generators name.
	if some := slices.DeleteFunc(slices.Clone(prefixes), func(prefix string) bool { return prefix == "" }); len(some) > 0 {
		prefixes = some
	}
	o := files.Omission{
		At: d.PositionOf("spec"), Subject: files.Subject{Name: identityOf(d)}, Text: specOf(d),
		Message: "The " + d.GetKind() + " " + d.GetName() + " or its overrides change, and Prism does not follow it.", Remedy: "Review that by eye.",
	}
	for _, s := range t.found {
		if len(s.anchors) == 0 || slices.ContainsFunc(s.Documents, isDeployer) {
			continue
		}
		below, _ := filepath.Rel(t.checkout.Root, s.anchors[0]) // Both are absolute.
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(filepath.ToSlash(below), prefix) }) {
			own := o
			overrides, _ := filepath.Glob(filepath.Join(filepath.Dir(s.anchors[0]), ".argocd-source*.yaml"))
			own.Text += digestOf(overrides)
			s.Omitted, s.unfollowed = append(s.Omitted, own), true
		}
	}
}

func identityOf(d *files.Document) string {
	return path.Join(d.GetKind(), d.GetNamespace(), d.GetName())
}

// unread returns the omission for something of a deployer that Prism does not look at. Only a change of it matters.
func unread(d *files.Document, path, what, text string) files.Omission {
	return files.Omission{
		At: d.PositionOf("spec"), Subject: files.Subject{Name: path}, Text: text, Remedy: "Review that by eye.",
		Message: "The " + d.GetKind() + " " + d.GetName() + " takes " + what + ", which Prism does not read.",
	}
}

// pin marks a source that its deployer takes from another revision than the one at hand.
func (s *source) pin(d *files.Document, path, revision string) {
	if s.form != remoteForm && !isMainBranch(revision) {
		s.Omitted = append(s.Omitted, unread(d, path, path+" from the revision "+revision, revision))
	}
}

func isMainBranch(revision string) bool {
	return slices.Contains([]string{"", "HEAD", "main", "master"}, revision)
}

// isLacking reports whether a path that was not located should be here: in this repository, on its main branch.
func (t *Tree) isLacking(url, revision string) bool {
	return slices.Contains(t.remotes, repositoryName(url)) && isMainBranch(revision)
}

// unseen returns a source of which nothing is known but its namespace. inputs stands for all that decides it.
func unseen(d *files.Document, namespace, inputs string, o files.Omission) func() *source {
	o.Subject, o.Text = files.Subject{Kind: files.AnyKind, Namespace: namespace}, inputs
	return func() *source {
		return &source{Reading: files.Reading{Omitted: []files.Omission{o}}, form: remoteForm, name: d.GetName()}
	}
}

// elsewhere returns the source for a chart or a path that this repository does not have.
func elsewhere(d *files.Document, namespace, inputs, what, url string) func() *source {
	return unseen(d, namespace, inputs, files.Remote(d.PositionOf("spec"), what+" of", url))
}
