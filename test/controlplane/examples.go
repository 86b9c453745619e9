package controlplane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Examples returns the documents of artifacts/examples, in order, without those meant for offline use.
func (c *ControlPlane) Examples() (string, error) {
	dir := filepath.Join(c.Root, "artifacts", "examples")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var documents []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return "", err
		}
		documents = append(documents, string(text))
	}
	return strings.Join(documents, "\n---\n"), nil
}

// ApplyPoliciesFirst applies namespaces and policies, lets Karmada see them, and then applies the rest. Karmada
// gives a template to the first policy that it sees, so in one go the outcome would depend on timing.
func (c *ControlPlane) ApplyPoliciesFirst(ctx context.Context, namespace, text string) error {
	objects, err := Decode(text)
	if err != nil {
		return err
	}
	var first, rest strings.Builder
	for _, object := range objects {
		document, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		batch := &rest
		if object.GetKind() == "Namespace" || object.GroupVersionKind().Group == "policy.karmada.io" {
			batch = &first
		}
		fmt.Fprintf(batch, "---\n%s\n", document)
	}
	if err := c.Karmada.Apply(ctx, namespace, first.String()); err != nil {
		return err
	}
	if _, err := c.WaitForIdleControllers(ctx); err != nil {
		return err
	}
	return c.Karmada.Apply(ctx, namespace, rest.String())
}
