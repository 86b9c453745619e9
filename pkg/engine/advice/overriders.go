package advice

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-openapi/jsonpointer"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/imageparser"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// knowsContainers reports whether Karmada's image, command and args overriders find a kind's containers.
func knowsContainers(kind string) bool {
	return slices.Contains([]string{"Pod", "ReplicaSet", "Deployment", "DaemonSet", "StatefulSet", "Job"}, kind)
}

// checkOverriders finds the rules that succeed, and do less or more than they seem to.
func (x *inspection) checkOverriders() {
	for _, step := range x.variant.Steps {
		o := step.Overriders()
		x.checkAdditions(step, o.Plaintext)
		x.checkImages(step, o.ImageOverrider)
		x.checkArguments(step, "command", o.CommandOverrider)
		x.checkArguments(step, "args", o.ArgsOverrider)
		x.checkReplacedKeys(step, "labels", o.LabelsOverrider)
		x.checkReplacedKeys(step, "annotations", o.AnnotationsOverrider)
	}
	for _, edit := range x.variant.Edits {
		written := edit.Operation == render.Added || edit.Operation == render.Changed
		if written && len(edit.Undone) == 0 && !valueAt(x.manifest, edit.Path).Exists() {
			x.say(x.blame(finding.OverrideIncomplete, edit.Step),
				"{field} of {object} sets %s of {related}, but Karmada takes that field out of every manifest, "+
					"so it will not reach {clusters}. Set it in the member, or take it out of the rule.", x.shown(edit.Path))
		}
	}
}

// checkAdditions finds an "add" at a map or list that is there already, which replaces it.
func (x *inspection) checkAdditions(step render.Step, patches []policyv1alpha1.PlaintextOverrider) {
	for i, patch := range patches {
		// A strategy is one choice, and the server's defaults for the old one must go with it.
		if patch.Operator != policyv1alpha1.OverriderOpAdd || isIndex(path.Base(patch.Path)) ||
			strings.HasSuffix(strings.ToLower(patch.Path), "strategy") {
			continue
		}
		removedByHand := slices.ContainsFunc(slices.Delete(slices.Clone(patches), i, i+1), func(other policyv1alpha1.PlaintextOverrider) bool {
			return other.Operator != policyv1alpha1.OverriderOpAdd && render.Within(other.Path, patch.Path)
		})
		var lost []string
		for _, edit := range x.variant.Edits {
			if edit.Step == step && !removedByHand && x.drops(edit, patch.Path) {
				lost = append(lost, x.shown(edit.Path))
			}
		}
		if len(lost) == 0 {
			continue
		}
		what, entry := words.Some(slices.Compact(lost)), "KEY"
		if valueAt(x.manifest, patch.Path).IsArray() {
			what, entry = "the items that were there", "-"
		}
		x.say(x.blame(finding.OverrideDropsFields, step),
			"{field} of {object} adds at %[1]s, which replaces all of it: in {clusters}, {related} will lose %[2]s. "+
				"Add each entry at %[1]s/%[3]s, or write replace if the rest is meant to go.", x.shown(patch.Path), what, entry)
	}
}

func isIndex(segment string) bool {
	_, err := strconv.Atoi(segment)
	return err == nil || segment == "-"
}

// drops reports whether an edit took an entry that a user wrote out of a map or list.
func (x *inspection) drops(edit render.Edit, collection string) bool {
	rest, inside := strings.CutPrefix(edit.Path, collection+"/")
	entry, field, _ := strings.Cut(rest, "/")
	switch {
	case !inside || edit.Operation == render.Added:
		return false
	case valueAt(x.manifest, collection).IsArray():
		return field == "" || field == "name" || field == "key"
	}
	key := jsonpointer.Unescape(entry)
	kept := karmada.OwnsKey(key) || strings.HasPrefix(key, "kubectl.kubernetes.io/") || strings.HasPrefix(key, "meta.helm.sh/") ||
		strings.HasPrefix(key, "deployment.kubernetes.io/") || strings.HasPrefix(key, "karmada-prism.io/")
	return edit.Operation == render.Removed && field == "" && !kept
}

func (x *inspection) checkImages(step render.Step, overriders []policyv1alpha1.ImageOverrider) {
	for _, o := range overriders {
		x.checkAppended(step, o)
		x.checkImageValue(step, o)
	}
	i := slices.IndexFunc(overriders, func(o policyv1alpha1.ImageOverrider) bool { return o.Predicate == nil })
	if i < 0 {
		return
	}
	spec, pointer := podSpecOf(x.template.Key, x.manifest)
	if !knowsContainers(x.template.Kind) {
		if spec.Get("containers.0").Exists() && !x.editsImage(pointer+"/containers") {
			x.say(x.blame(finding.OverrideIncomplete, step),
				"{related} will keep its images in {clusters}: the imageOverrider in {field} of {object} has no predicate, and Karmada "+
					"does not look for images in a %s. Give it a rule of its own with the predicate path %s/containers/0/image.",
				x.template.Kind, pointer)
		}
		return
	}
	for n, init := range spec.Get("initContainers").Array() {
		at := pointer + "/initContainers/" + strconv.Itoa(n) + "/image"
		if x.editWithin(at) == nil && x.misses(overriders, init.Get("image").Str) {
			x.say(x.blame(finding.OverrideIncomplete, step),
				"An init container of {related} will keep its image in {clusters}: the imageOverrider in {field} of {object} has "+
					"no predicate, so it changes only the containers. Add one with the predicate path %s.", at)
			return
		}
	}
}

func (x *inspection) editsImage(pointer string) bool {
	return slices.ContainsFunc(x.variant.Edits, func(e render.Edit) bool { return isImage(e.Path) && render.Within(e.Path, pointer) })
}

// misses reports whether overriders were surely meant for an init container's
// image too: they move the containers to another registry, or change that very image.
func (x *inspection) misses(overriders []policyv1alpha1.ImageOverrider, image string) bool {
	before, pointer := podSpecOf(x.template.Key, gjson.ParseBytes(x.template.JSON))
	for n, container := range before.Get("containers").Array() {
		if container.Get("image").Str == image && x.editsImage(pointer+"/containers/"+strconv.Itoa(n)) {
			return true
		}
	}
	return slices.ContainsFunc(overriders, func(o policyv1alpha1.ImageOverrider) bool {
		return o.Predicate == nil && o.Component == policyv1alpha1.Registry && o.Operator == policyv1alpha1.OverriderOpReplace &&
			!strings.HasPrefix(image, o.Value+"/")
	})
}

// checkImageValue finds a value that cannot be part of an image's name.
func (x *inspection) checkImageValue(step render.Step, o policyv1alpha1.ImageOverrider) {
	if o.Operator != policyv1alpha1.OverriderOpReplace || words.IsPlaceholder(o.Value) || o.Value == "" {
		return
	}
	parses := func(image string) bool {
		_, err := imageparser.Parse(image)
		return err == nil
	}
	switch {
	case o.Component == policyv1alpha1.Tag && !parses("image:"+o.Value) && !parses("image@"+o.Value):
		x.say(x.blame(finding.OverrideIncomplete, step),
			"{related} will keep its image tag in {clusters}: the imageOverrider in {field} of {object} has a value that is neither a tag "+
				"nor a digest, and Karmada passes over it. A tag has only letters, digits, '_', '.' and '-'.")
	case o.Component == policyv1alpha1.Registry && !parses(o.Value+"/image"),
		o.Component == policyv1alpha1.Repository && !parses("registry.example/"+o.Value):
		x.say(x.blame(finding.ManifestInvalid, step),
			"The imageOverrider in {field} of {object} gives {related} an image that {clusters} cannot pull: its %s is malformed. "+
				"Write it in lower case, with no scheme, tag or '/' at the end.", strings.ToLower(string(o.Component)))
	}
}

// checkAppended finds an "add" of a whole registry or tag, which Karmada glues to the old one.
func (x *inspection) checkAppended(step render.Step, o policyv1alpha1.ImageOverrider) {
	if o.Operator != policyv1alpha1.OverriderOpAdd || o.Value == "" || unicode.IsPunct(rune(o.Value[0])) {
		return
	}
	for _, edit := range x.variant.Edits {
		if edit.Step != step || !isImage(edit.Path) {
			continue
		}
		image, err := imageparser.Parse(valueAt(x.manifest, edit.Path).Str)
		if err != nil {
			continue
		}
		part := map[policyv1alpha1.ImageComponent]string{policyv1alpha1.Registry: image.Hostname(), policyv1alpha1.Tag: image.Tag()}[o.Component]
		if part != o.Value && strings.HasSuffix(part, o.Value) {
			x.say(x.blame(finding.OverrideAppends, step),
				"The imageOverrider in {field} of {object} has the operator add, so Karmada glues its value to the end of the %s that "+
					"{related} has, and {clusters} will pull an image of that name. Write replace.", strings.ToLower(string(o.Component)))
			return
		}
	}
}

func (x *inspection) checkArguments(step render.Step, field string, overriders []policyv1alpha1.CommandArgsOverrider) {
	for _, o := range overriders {
		spec, pointer := podSpecOf(x.template.Key, x.manifest)
		n := slices.Index(namesIn(spec, "containers"), o.ContainerName)
		at := pointer + "/containers/" + strconv.Itoa(n) + "/" + field
		if init := slices.Index(namesIn(spec, "initContainers"), o.ContainerName); init >= 0 {
			at = pointer + "/initContainers/" + strconv.Itoa(init) + "/" + field
		} else if n < 0 {
			continue
		}
		switch {
		case x.editWithin(at) != nil:
		case n < 0 || !knowsContainers(x.template.Kind):
			x.say(x.blame(finding.OverrideIncomplete, step),
				"The %[1]sOverrider in {field} of {object} will not change {related} in {clusters}: Karmada does not apply it to "+
					"init containers, CronJobs or custom kinds. Use a plaintext overrider at %[2]s.", field, at)
		case o.Operator == policyv1alpha1.OverriderOpRemove:
			x.say(x.blame(finding.OverrideHasNoEffect, step),
				"The %[1]sOverrider in {field} of {object} removes nothing from {related} in {clusters}, as it removes only "+
					"whole items. Write the item exactly as it is at %[2]s.", field, at)
		}
	}
}

func namesIn(spec gjson.Result, field string) []string {
	var names []string
	for _, container := range spec.Get(field).Array() {
		names = append(names, container.Get("name").Str)
	}
	return names
}

// checkReplacedKeys finds a "replace" of a label or annotation that is not there, which Karmada passes over.
func (x *inspection) checkReplacedKeys(step render.Step, field string, overriders []policyv1alpha1.LabelAnnotationOverrider) {
	for i, o := range overriders {
		if o.Operator != policyv1alpha1.OverriderOpReplace || redact.IsSecret(x.template.Key) {
			continue
		}
		present := x.manifest.Get("metadata." + field).Map()
		for key := range o.Value {
			if !present[key].Exists() {
				x.say(x.blame(finding.OverrideHasNoEffect, step),
					"%sOverrider[%d] in {field} of {object} replaces a key that {related} does not have, so it will not be set in "+
						"{clusters}. Write add to set it either way.", field, i)
				return
			}
		}
	}
}
