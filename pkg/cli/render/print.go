package render

import (
	"fmt"
	"path"
	"slices"

	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

func (r rendering) isMasked() bool {
	label := "metadata.labels." + gjson.Escape(prism.MaskedLabel)
	return redact.HoldsSecret(r.Key, r.Manifest.Raw) || gjson.GetBytes(r.Manifest.Raw, label).Exists()
}

func (r *render) warnOfMasks(renderings []rendering) {
	hidden := "Secret values, and what an override that you may not read wrote,"
	if r.Offline {
		hidden = "Secret values, and those that a snapshot hides,"
	}
	masked := slices.DeleteFunc(slices.Clone(renderings), func(item rendering) bool { return !item.isMasked() })
	if len(masked) > 0 {
		r.Err.Warn(hidden + " are masked, so " + display.Count(len(masked), "manifest") + " cannot be applied")
	}
}

func (r *render) print(renderings []rendering) {
	if r.output.Value == session.JSON {
		items := make([]any, len(renderings))
		for i, item := range renderings {
			items[i] = item.Manifest
			if r.blame {
				items[i] = item.ClusterManifest
			}
		}
		r.Out.JSON(session.List(items))
		return
	}
	r.printDocuments(r.Out, renderings)
}

func (r *render) printDocuments(p *display.Printer, renderings []rendering) {
	for _, item := range renderings {
		if heading := "Cluster: " + item.Cluster; item.isMasked() {
			p.CommentedDocument(heading+" (masked)", r.document(item))
		} else {
			p.Document(heading, r.document(item))
		}
	}
}

// document returns what to write as YAML.
func (r *render) document(item rendering) any {
	if !r.blame {
		return item.Manifest
	}
	return Blamed{Manifest: item.Manifest, Rules: item.Blame, Source: func(rule prism.RuleBlame) string {
		at, _ := r.Files.Position(model.PolicyKey(rule.Policy), fmt.Sprintf("spec.overrideRules[%d]", rule.Rule))
		return at.String()
	}}
}

func (r *render) writeFolder(renderings []rendering) error {
	out, err := session.NewFolder(r.folder)
	if err != nil {
		return err
	}
	for _, item := range renderings {
		name, extension := session.FileName(item.Namespace, item.GroupKind().String(), item.Name), ".yaml"
		if item.isMasked() {
			// kubectl skips files with other extensions.
			extension += ".masked"
		}
		fill := func(p *display.Printer) { p.YAML(r.document(item)) }
		if err := out.Write(path.Join(session.FileName(item.Cluster), name), extension, fill); err != nil {
			return err
		}
	}
	r.Err.Say("Wrote " + display.Count(len(renderings), "manifest") + " to " + r.folder)
	return nil
}
