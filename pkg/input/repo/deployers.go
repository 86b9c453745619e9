package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// maxDeployments stops deployers that make deployers without end.
const maxDeployments = 10_000

// deployment is one source that a deployer sends to one destination.
type deployment struct {
	// to is empty for the deployer's own cluster.
	to    destination
	build func() *source
}

// chain is all that the deployers in one overlay, chart or folder lead to.
type chain struct {
	*Tree
	name string
	root []*source
	// placed holds the sources that it deploys, and all holds the root's too.
	placed []placed
	all    []*source
	taken  sets.Set[string]
}

// deployed follows Argo CD and Flux. It returns a unit for each destination, and the files that went into those.
func (t *Tree) deployed(ctx context.Context, selectors []selector) (_ []*unit, taken sets.Set[string]) {
	names, groups := together(t.found)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) })
	var chains []*chain
	for _, name := range names {
		root := slices.DeleteFunc(slices.Clone(groups[name]), func(s *source) bool {
			return slices.ContainsFunc(chains, func(c *chain) bool { return s.isTaken(c.taken) })
		})
		c := &chain{Tree: t, name: cmp.Or(strings.TrimSuffix(name, "/flux-system"), name), root: root}
		if c.follow(ctx, selectors); len(c.placed) > 0 {
			// What another deployer applies is no start of a chain.
			chains = append(slices.DeleteFunc(chains, c.covers), c)
		}
	}
	taken = sets.New[string]()
	var all []placed
	for _, c := range chains {
		c.addRoot()
		taken, all = taken.Union(c.taken), append(all, c.placed...)
	}
	return t.unitsOf(all), taken
}

// stillDeployed leaves out the units that the base deploys and that have lost their deployer. Their objects go, although
// their files stay.
func (t *Tree) stillDeployed(base *Tree) []*unit {
	was := sets.New[string]()
	for _, u := range base.units {
		for _, s := range u.sources {
			for i := 0; u.isDeployed() && i < len(s.anchors); i++ {
				was.Insert(t.checkout.Root + strings.TrimPrefix(s.anchors[i], base.checkout.Root))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(t.units), func(u *unit) bool {
		return !u.isDeployed() && u.test == nil && len(u.sources) > 0 &&
			!slices.ContainsFunc(u.sources, func(s *source) bool { return s.unfollowed || !s.isTaken(was) })
	})
}

func (c *chain) covers(other *chain) bool {
	return !slices.ContainsFunc(other.root, func(s *source) bool {
		return slices.ContainsFunc(s.Documents, isDeployer) && !s.isTaken(c.taken)
	})
}

// addRoot puts what lies beside the first deployers in their own cluster, if they deploy to it.
func (c *chain) addRoot() {
	deploysHere := slices.ContainsFunc(c.placed, func(p placed) bool { return p.to == inCluster })
	for _, s := range c.root {
		if deploysHere && !s.isTaken(c.taken) && !s.unlisted {
			c.placed = append(c.placed, c.start(s))
			c.taken.Insert(s.Files...)
		}
	}
}

func (c *chain) start(s *source) placed {
	return placed{source: s, to: inCluster, chain: c, rootFile: path.Base(s.name)}
}

// follow builds what the root's deployers name, then what the deployers in that name, and so on.
func (c *chain) follow(ctx context.Context, selectors []selector) {
	c.taken, c.all = sets.New[string](), slices.Clone(c.root)
	seen := sets.New[string]()
	var waiting []deployer
	find := func(host placed) {
		for _, d := range slices.DeleteFunc(slices.Clone(host.Documents), func(d *files.Document) bool { return !isDeployer(d) }) {
			object := c.itemOf(d)
			identity := fmt.Sprint(host.to, object.Key, specOf(d))
			// One that Karmada propagates deploys in the members.
			isPropagated := slices.ContainsFunc(selectors, func(s selector) bool { return s.propagates && s.kind != "" && object.isSelectedBy(s) })
			if !isPropagated && !seen.Has(identity) {
				seen.Insert(identity)
				waiting = append(waiting, deployer{object, host})
			}
		}
	}
	for _, s := range c.root {
		find(c.start(s))
	}
	for len(waiting) > 0 && len(c.all) < maxDeployments {
		// What one takes its values from may come from another.
		var ready, later []deployer
		for _, d := range waiting {
			if c.awaitsValues(d) {
				later = append(later, d)
			} else {
				ready = append(ready, d)
			}
		}
		if waiting = later; len(ready) == 0 {
			ready, waiting = later, nil
		}
		for _, p := range c.build(ctx, ready) {
			c.placed, c.all = append(c.placed, p), append(c.all, p.source)
			c.taken.Insert(p.Files...)
			find(p)
		}
	}
}

// deployer is one that a chain has found, and the source that has it.
type deployer struct {
	item
	host placed
}

func (c *chain) build(ctx context.Context, deployers []deployer) (built []placed) {
	var builds []func() *source
	for _, d := range deployers {
		for _, each := range c.deploymentsOf(ctx, d.document) {
			p := placed{to: cmp.Or(each.to, d.host.to), chain: c, rootFile: d.host.rootFile, kubeconfigNamespace: d.host.kubeconfigNamespace}
			if each.to.by == byKubeconfig {
				p.kubeconfigNamespace = d.Namespace
			} else if !p.to.isRelative() {
				p.rootFile, p.kubeconfigNamespace = "", ""
			}
			builds, built = append(builds, each.build), append(built, p)
		}
	}
	for i, s := range c.buildAll(builds) {
		built[i].source = s
	}
	return built
}

const (
	applicationKind    = "Application.argoproj.io"
	applicationSetKind = "ApplicationSet.argoproj.io"
	kustomizationKind  = "Kustomization.kustomize.toolkit.fluxcd.io"
	helmReleaseKind    = "HelmRelease.helm.toolkit.fluxcd.io"
)

var deployerKind = regexp.MustCompile(`^(Application(Set)?|Kustomization|HelmRelease)$`)

// specOf returns a text that is equal for equal specs.
func specOf(d *files.Document) string { return fmt.Sprint(d.Object["spec"]) }

func kindOf(d *files.Document) string { return d.GroupVersionKind().GroupKind().String() }

func isDeployer(d *files.Document) bool {
	return slices.Contains([]string{applicationKind, applicationSetKind, kustomizationKind, helmReleaseKind}, kindOf(d))
}

// deploymentsOf returns none for a deployer that Prism cannot follow. What it names is then found as any other source.
func (c *chain) deploymentsOf(ctx context.Context, d *files.Document) []deployment {
	deployments, err := map[string]func(context.Context, *files.Document) ([]deployment, error){
		applicationKind: c.application, applicationSetKind: c.applicationSet,
		kustomizationKind: c.fluxKustomization, helmReleaseKind: c.helmRelease,
	}[kindOf(d)](ctx, d)
	if err != nil {
		c.Notes.Add("did not follow deployers", fmt.Sprintf("%s %s at %s (%v)", d.GetKind(), d.GetName(), d.Position(), err))
		c.markUnfollowed(d)
	}
	return deployments
}

// decode reads a value that came from JSON into a type.
func decode(value, into any) error {
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return json.Unmarshal(data, into)
}

// locate returns the folder that a deployer names, or nothing if that is in another repository. With no Git remote to
// compare the URL with, a path that exists here is taken to be this repository's.
func (t *Tree) locate(url, path string) string {
	isOwn := slices.Contains(t.remotes, repositoryName(url))
	if url != "" && len(t.remotes) > 0 && !isOwn {
		return ""
	}
	for _, top := range []string{t.checkout.Root, t.dir} {
		if folder := filepath.Join(top, path); exists(folder) && files.IsWithin(t.checkout.Root, folder) && t.absent[folder] == "" {
			return folder
		}
	}
	return ""
}
