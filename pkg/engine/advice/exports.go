package advice

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// exportOrImport judges a ServiceExport or a ServiceImport, which policies propagate as any template.
func exportOrImport(r *store.Reader, in Input) finding.List {
	a := &account{r: r, settings: in.Settings, t: in.Subject.Template}
	var clusters []string
	for _, c := range in.rendered {
		clusters = append(clusters, c.Cluster)
	}
	switch a.t.GroupKind() {
	case karmada.ExportKind:
		a.export(clusters)
	case karmada.ImportKind:
		a.serviceImport()
	default:
		return nil
	}
	a.memberCRD(clusters)
	return a.findings
}

func (a *account) export(clusters []string) {
	if len(clusters) == 0 {
		return
	}
	a.needsControllers("kind", karmada.ExportControllers...)
	wanted := serviceNamed(a.t.Namespace, a.t.Name)
	service := a.r.Template(wanted.Key)
	switch {
	case service == nil && nearestObject(a.r, wanted.Key) != "":
		a.target("metadata.name", wanted, "exports nothing")
	case service == nil && a.r.Known(wanted.GroupKind()):
		a.find(finding.DependencyAssumed.On(a.t).At("metadata.name").With(wanted),
			"{object} exports {related}, which the control plane does not have, so it will work only in members that "+
				"have their own. If they do not, create and propagate it.")
	case service != nil && !slices.ContainsFunc(clusters, shares(a.r, wanted.Key).Has) && a.settled(service):
		a.find(finding.DependencyNotPropagated.On(a.t).With(service).In(clusters...),
			"{object} goes to {clusters} and {related} does not, so it exports nothing. Send it to the Service's "+
				"clusters.")
	}
}

func (a *account) serviceImport() {
	a.needsControllers("kind", karmada.ImportController)
	if gjson.GetBytes(a.t.JSON, "spec.type").Str == "Headless" {
		a.find(finding.SettingIgnored.On(a.t).At("spec.type"),
			"Karmada will ignore {object}: it derives no Service for the type Headless. Write ClusterSetIP in {field}.")
	}
	export := besides(&a.t.Meta, karmada.ExportKind)
	if lack := a.lackOfExport(export); lack != "" {
		a.find(finding.ServiceNotExported.On(a.t).At("metadata.name").With(export),
			"{object} gets no endpoints, as no cluster exports a Service of its name. To have some, %s.", lack)
	}
}

// lackOfExport says what it takes to have a Service's endpoints collected, if anything. Karmada collects only for an
// export that it has propagated itself.
func (a *account) lackOfExport(wanted *model.Meta) string {
	switch export := a.r.Template(wanted.Key); {
	case export == nil && a.r.Known(wanted.GroupKind()):
		return "create a ServiceExport of that name, and propagate it to the Service's clusters"
	case export != nil && len(shares(a.r, wanted.Key)) == 0 && a.settled(export):
		return "select " + wanted.String() + " with a policy for the Service's clusters"
	}
	return ""
}

// memberCRD reports the clusters that are only assumed to serve the kind. Karmada installs its CRD on the
// control plane alone, so files do not have it. Of a real cluster the scheduler knows.
func (a *account) memberCRD(clusters []string) {
	clusters = slices.DeleteFunc(clusters, func(name string) bool { return !model.IsAssumed(a.r.Cluster(name)) })
	if len(clusters) == 0 || a.r.CRD(a.t.GroupKind()) != nil {
		return
	}
	crd := referenceTo(model.CRDKind.Group+"/v1", model.CRDKind.Kind, "", strings.ToLower(a.t.Kind)+"s."+a.t.Group)
	if match.Choose(a.r, a.settings, crd, nil).Winner == nil {
		a.find(finding.DependencyAssumed.On(a.t).At("kind").With(crd).In(clusters...),
			"{object} goes to {clusters} only if they have {related}, which Karmada does not install there. Select "+
				"it with a ClusterPropagationPolicy.")
	}
}

// besides names the object of a multi-cluster kind that goes with another by its name.
func besides(other *model.Meta, kind schema.GroupKind) *model.Meta {
	return referenceTo(kind.Group+"/v1alpha1", kind.Kind, other.Namespace, other.Name)
}
