package redact

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// MaskedValue starts the mask of a user's content. A number follows, which is the same for the same text, so that
// masking an object and overriding it give the same result in either order. It tells nothing else of the text.
const MaskedValue = Masked + " (value "

// A Cluster's proxy must stay a URL, so only its login is masked.
const maskedLogin = "//" + Masked + "@"

var login = regexp.MustCompile(`//.*@`)

var wholeMask = regexp.MustCompile(`^\*\*\*( \((Work|override \d+|value \d+)\))?$`)

// holdsMask reports whether a leaf is a mask, or a document with masks in it.
func holdsMask(leaf any) bool {
	text, _ := leaf.(string)
	return wholeMask.MatchString(text) || strings.Contains(text, MaskedValue) || strings.Contains(text, MaskedOverride) ||
		strings.Contains(text, maskedLogin)
}

// HoldsMask reports whether any value of an object in a snapshot is masked.
func HoldsMask(object *unstructured.Unstructured) bool { return anyLeaf(object.Object, holdsMask) }

func anyLeaf(value any, test func(leaf any) bool) (found bool) {
	replaceLeaves(value, nil, func(_ []string, leaf any) any {
		found = found || test(leaf)
		return leaf
	})
	return found
}

// SnapshotToShare is Snapshot, and also masks what users put into objects of every other kind.
func SnapshotToShare(objects []*unstructured.Unstructured, selects func(*model.Policy, *model.Meta) bool) error {
	s, err := maskSecrets(objects)
	if err != nil {
		return err
	}
	s.selects = selects
	c := newContent()
	for _, object := range objects {
		if object.GetKind() == configv1alpha1.ResourceKindResourceInterpreterCustomization {
			c.read.learn(object.Object)
		}
	}
	c.keepImages(s)
	for _, template := range s.templates {
		c.keepNamedItems(template)
	}
	for _, policy := range s.overrides {
		c.scopes[model.KeyOfObject(policy)] = c.scopeOfOverride(policy.Object)
		for _, overriders := range overridersOf(policy.Object) {
			c.learnParsed(overriders, s.masks)
		}
	}
	for _, work := range s.works {
		for _, rule := range work.rules() {
			c.learnParsed(rule.overriders, s.masks)
		}
	}
	for _, object := range objects {
		if !isWork(model.KeyOfObject(object)) {
			c.maskObject(object.Object)
		}
	}
	for _, work := range s.works {
		c.maskWork(work)
	}
	return nil
}

func isWork(key model.Key) bool { return isOwn(key) && key.Kind == "Work" }

func isOverride(key model.Key) bool { return isOwn(key) && karmada.IsOverride(key.Kind) }

// content masks the content of one snapshot.
type content struct {
	masks  map[any]string
	read   readFields
	scopes map[model.Key]scope
	// kept are single texts that an imageOverrider or a script reads.
	kept sets.Set[placed]
	// documents are the places that a fieldOverrider parses, with the values that have a mask already as they may be a Secret's.
	documents map[string]map[string]string
	// quoted collects the texts that were masked since it was last cleared.
	quoted sets.Set[string]
}

func newContent() *content {
	return &content{
		masks: map[any]string{}, read: maps.Clone(thirdPartyFields()), scopes: map[model.Key]scope{},
		kept: sets.New[placed](), documents: map[string]map[string]string{}, quoted: sets.New[string](),
	}
}

func placeKey(path []string) string { return strings.Join(placeOf(path), "\x00") }

// learnParsed notes the texts that fieldOverriders take apart, and that so must keep their form.
func (c *content) learnParsed(overriders map[string]any, secret map[write]string) {
	for _, field := range mapsAt(overriders, "fieldOverrider") {
		path := splitPointer(textAt(field, "fieldPath"))
		if c.documents[placeKey(path)] != nil {
			continue
		}
		masked := map[string]string{}
		for w, mask := range secret {
			if text := fmt.Sprint(w.value); strings.HasPrefix(w.path+"\x00", newWrite(path, nil).path+"\x00") {
				masked[text] = max(masked[text], mask)
			}
		}
		c.documents[placeKey(path)] = masked
	}
}

func (c *content) scopeOf(key model.Key) scope { return scope{own: isOwn(key), read: c.read[key.Kind]} }

func (c *content) scopeOfOverride(policy map[string]any) scope {
	selectors := mapsAt(policy, "spec", "resourceSelectors")
	all := scope{own: len(selectors) > 0}
	for _, selector := range selectors {
		one := c.scopeOf(model.KeyOf(textAt(selector, "apiVersion"), textAt(selector, "kind"), "", ""))
		all = scope{all.own && one.own, all.read.Union(one.read)}
	}
	return all
}

func (c *content) maskObject(object map[string]any) {
	key := model.KeyOfObject(&unstructured.Unstructured{Object: object})
	if !isOverride(key) {
		replaceLeaves(object, nil, c.replacer(c.scopeOf(key)))
		if proxy := textAt(object, "spec", "proxyURL"); proxy != "" {
			mapAt(object, "spec")["proxyURL"] = login.ReplaceAllString(proxy, maskedLogin)
		}
		return
	}
	for _, overriders := range overridersOf(object) {
		c.maskOverriders(overriders, c.scopeOfOverride(object))
	}
	maskAnnotations(mapAt(object, "metadata", "annotations"))
}

func (c *content) maskOverriders(overriders map[string]any, s scope) {
	plain := maps.Clone(overriders)
	delete(plain, "fieldOverrider")
	delete(plain, "imageOverrider")
	replaceValues(plain, c.replacer(s))
	maps.Copy(overriders, plain)
	for _, arguments := range slices.Concat(mapsAt(overriders, "commandOverrider"), mapsAt(overriders, "argsOverrider")) {
		replaceLeaves(arguments["value"], strings.Split("spec/template/spec/containers/args", "/"), c.replacer(scope{}))
	}
	for _, field := range mapsAt(overriders, "fieldOverrider") {
		path := splitPointer(textAt(field, "fieldPath"))
		for _, step := range slices.Concat(mapsAt(field, "json"), mapsAt(field, "yaml")) {
			if value, found := step["value"]; found && !s.isStructure(placeOf(path)) {
				step["value"] = c.maskScalars(value, c.documents[placeKey(path)])
			}
		}
	}
}

func (c *content) maskWork(work *storedWork) {
	clear(c.quoted)
	for _, manifest := range work.manifests() {
		c.maskObject(manifest)
	}
	for _, rule := range work.rules() {
		s, exists := c.scopes[rule.policy]
		if !exists {
			s = c.scopeOf(work.Identity)
		}
		c.maskOverriders(rule.overriders, s)
	}
	replaceLeaves(work.object["metadata"], []string{"metadata"}, c.replacer(scope{own: true}))
	annotations := mapAt(work.object, "metadata", "annotations")
	for _, annotation := range karmada.OverrideAnnotations {
		if record, parsed := work.records[annotation]; parsed {
			annotations[annotation] = encodeRecord(record)
		} else if textAt(annotations, annotation) != "" {
			annotations[annotation] = Masked
		}
	}
	for _, status := range mapsAt(work.object, "status", "manifestStatuses") {
		replaceLeaves(status["status"], []string{"status"}, c.replacer(scope{}))
	}
	for _, condition := range mapsAt(work.object, "status", "conditions") {
		if condition["status"] != "True" && !work.secret {
			condition["message"] = c.unquote(Error(work.template, textAt(condition, "message")))
		}
	}
}

// unquote masks the values that a member's webhook repeats in plain words. A short one would be found by chance.
func (c *content) unquote(message string) string {
	const shortest = 6
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, text := range slices.SortedStableFunc(slices.Values(sets.List(c.quoted)), longestFirst) {
		if len(text) >= shortest {
			message = strings.ReplaceAll(message, text, Masked)
		}
	}
	return message
}

func (c *content) replacer(s scope) replacer {
	return func(path []string, leaf any) any {
		text, _ := leaf.(string)
		if text == "" || wholeMask.MatchString(text) || s.isStructure(placeOf(path)) || c.kept.Has(placed{placeKey(path), text}) {
			return leaf
		}
		if masked, parsed := c.documents[placeKey(path)]; parsed {
			return c.maskDocument(text, masked)
		}
		if len(path) > 0 && path[len(path)-1] == corev1.LastAppliedConfigAnnotation {
			return c.maskLastApplied(text)
		}
		return c.mask(text)
	}
}

func (c *content) mask(value any) string {
	if text, ok := value.(string); ok {
		c.quoted.Insert(text)
	}
	if c.masks[value] == "" {
		c.masks[value] = fmt.Sprintf("%s%d)", MaskedValue, len(c.masks)+1)
	}
	return c.masks[value]
}

// maskLastApplied keeps the copy's fields, which say what the next apply removes.
func (c *content) maskLastApplied(text string) string {
	var object map[string]any
	if utiljson.Unmarshal([]byte(text), &object) != nil {
		return c.mask(text)
	}
	key := model.KeyOfObject(&unstructured.Unstructured{Object: object})
	if IsSecret(key) || isWork(key) || isOverride(key) {
		return c.mask(text)
	}
	c.maskObject(object)
	data, _ := json.Marshal(object) // It holds nothing but decoded JSON.
	return string(data) + text[len(strings.TrimRight(text, "\n")):]
}

// jsonScalar finds a string with the colon that makes it a key, or a number or truth value.
var jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(\s*:)?|[-\d][-+.\deE]*|true|false`)

// maskDocument keeps the keys of a JSON or YAML text, and the form that Karmada's fieldOverrider gives it.
func (c *content) maskDocument(text string, masked map[string]string) string {
	var document any
	if yaml.Unmarshal([]byte(text), &document) != nil {
		return c.mask(text)
	}
	switch document.(type) {
	case map[string]any, []any:
	default:
		return c.mask(text)
	}
	if json.Valid([]byte(text)) {
		return jsonScalar.ReplaceAllStringFunc(text, func(token string) string {
			var scalar any
			if json.Unmarshal([]byte(token), &scalar) != nil {
				return token // It is a key.
			}
			return fmt.Sprintf("%q", c.maskScalars(scalar, masked))
		})
	}
	canonical, _ := yaml.Marshal(document) // Both were decoded from YAML.
	data, _ := yaml.Marshal(c.maskScalars(document, masked))
	if string(canonical) != text {
		// Comments and layout are content too, and a difference in them is drift.
		return fmt.Sprintf("%s# %s\n", data, c.mask(text))
	}
	return string(data)
}

func (c *content) maskScalars(value any, masked map[string]string) any {
	return replaceLeaves(value, nil, func(_ []string, leaf any) any {
		if mask := masked[fmt.Sprint(leaf)]; mask != "" {
			return mask
		}
		if text, _ := leaf.(string); wholeMask.MatchString(text) {
			return text
		}
		if whole, ok := leaf.(int64); ok {
			leaf = float64(whole)
		}
		return c.mask(leaf)
	})
}
