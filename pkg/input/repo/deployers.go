package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// inCluster is the destination of what a deployer applies to the cluster that it runs in.
const inCluster = "in-cluster"

// maxDeployments stops deployers that make deployers without end.
const maxDeployments = 10_000

// deployment is one source that a deployer sends to one destination.
type deployment struct {
	// destination is empty for the deployer's own cluster.
	destination string
	build       func() *source
}

// chain is all that the deployers in one overlay, chart or folder lead to.
type chain struct {
	*Tree
	name string
	root []*source
	// destinations holds the sources of each, and all holds the root's too.
	destinations map[string][]*source
	all          []*source
	taken        sets.Set[string]
}

// deployed follows Argo CD and Flux. It returns a unit for each destination, and the files that went into those.
func (t *Tree) deployed(ctx context.Context) (units []*unit, taken sets.Set[string]) {
	names, groups := together(t.found)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) })
	var chains []*chain
	selectors := t.selectors()
	for _, name := range names {
		root := slices.DeleteFunc(slices.Clone(groups[name]), func(s *source) bool {
			return slices.ContainsFunc(chains, func(c *chain) bool { return s.isTaken(c.taken) })
		})
		c := &chain{Tree: t, name: cmp.Or(strings.TrimSuffix(name, "/flux-system"), name), root: root}
		if c.follow(ctx, selectors); len(c.destinations) > 0 {
			// What another deployer applies is no start of a chain.
			chains = append(slices.DeleteFunc(chains, c.covers), c)
		}
	}
	taken = sets.New[string]()
	byName := map[string]*unit{}
	for _, c := range chains {
		c.addRoot()
		taken = taken.Union(c.taken)
		for destination, sources := range c.destinations {
			name := c.unitName(destination)
			if byName[name] != nil {
				sources = append(byName[name].sources, sources...)
			}
			byName[name] = t.newUnit(name, sources...)
			byName[name].destination = destination
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		units = append(units, byName[name])
	}
	return units, taken
}

func (c *chain) covers(other *chain) bool {
	return !slices.ContainsFunc(other.root, func(s *source) bool {
		return slices.ContainsFunc(s.Documents, isDeployer) && !s.isTaken(c.taken)
	})
}

// addRoot puts what lies beside the first deployers in their own cluster, if they deploy to it.
func (c *chain) addRoot() {
	for _, s := range c.root {
		if c.destinations[inCluster] != nil && !s.isTaken(c.taken) && !s.unlisted {
			c.destinations[inCluster] = append(c.destinations[inCluster], s)
			c.taken.Insert(s.Files...)
		}
	}
}

// unitName is the destination itself, unless that means something else from each cluster.
func (c *chain) unitName(destination string) string {
	isRelative := destination == inCluster || strings.HasPrefix(destination, kubeconfigPrefix) || strings.Contains(destination, ".svc")
	switch {
	case !isRelative:
		return destination
	case len(c.destinations) == 1, destination == inCluster:
		return c.name
	}
	return c.name + "@" + strings.TrimPrefix(destination, kubeconfigPrefix)
}

// follow builds what the root's deployers name, then what the deployers in that name, and so on.
func (c *chain) follow(ctx context.Context, selectors []selector) {
	c.destinations, c.taken, c.all = map[string][]*source{}, sets.New[string](), slices.Clone(c.root)
	seen := sets.New[string]()
	level, hosts := c.root, slices.Repeat([]string{inCluster}, len(c.root))
	for len(level) > 0 && len(c.all) < maxDeployments {
		var builds []func() *source
		var destinations []string
		for i, s := range level {
			for _, d := range slices.DeleteFunc(slices.Clone(s.Documents), func(d *files.Document) bool { return !isDeployer(d) }) {
				object := c.itemOf(d)
				spec, _ := json.Marshal(d.Object["spec"]) // It was decoded from JSON.
				identity := fmt.Sprint(hosts[i], object.Kind, object.Name, string(spec))
				// One that Karmada propagates deploys in the members.
				isPropagated := slices.ContainsFunc(selectors, func(s selector) bool { return s.propagates && s.kind != "" && object.isSelectedBy(s) })
				if isPropagated || seen.Has(identity) {
					continue
				}
				seen.Insert(identity)
				for _, each := range c.deploymentsOf(ctx, d) {
					builds, destinations = append(builds, each.build), append(destinations, cmp.Or(each.destination, hosts[i]))
				}
			}
		}
		level, hosts = c.buildAll(builds), destinations
		for i, s := range level {
			c.destinations[hosts[i]], c.all = append(c.destinations[hosts[i]], s), append(c.all, s)
			c.taken.Insert(s.Files...)
		}
	}
}

const (
	applicationKind    = "Application.argoproj.io"
	applicationSetKind = "ApplicationSet.argoproj.io"
	kustomizationKind  = "Kustomization.kustomize.toolkit.fluxcd.io"
	helmReleaseKind    = "HelmRelease.helm.toolkit.fluxcd.io"
)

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
		if folder := filepath.Join(top, path); exists(folder) && files.IsWithin(t.checkout.Root, folder) {
			return folder
		}
	}
	return ""
}

// unseen returns a source of which nothing is known but its namespace.
func unseen(d *files.Document, namespace string, o files.Omission) *source {
	spec, _ := json.Marshal(d.Object["spec"]) // It was decoded from JSON.
	o.Subject, o.Text = files.Subject{Kind: files.AnyKind, Namespace: namespace}, string(spec)
	return &source{Reading: files.Reading{Omitted: []files.Omission{o}}, form: remoteForm, name: d.GetName()}
}

// elsewhere returns the source for a chart or a path that this repository does not have.
func elsewhere(d *files.Document, namespace, what, url string) func() *source {
	return func() *source { return unseen(d, namespace, files.Remote(d.PositionOf("spec"), what+" of", url)) }
}
