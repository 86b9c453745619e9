package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/drift"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

// againstServer previews the change that the user's tool would make on a control plane.
func (d *diff) againstServer(ctx context.Context) (*prism.PropagationPreviewStatus, error) {
	c := &change{mode: d.takeMode()}
	now, before := d.Read(d.Paths, d.Kustomizations), d.Read(d.previous, nil)
	documents, previous := now.Documents, before.Documents
	c.leaveOut(now.Omitted)
	answers, objects, namespace, err := d.ConnectToObjects()
	if err != nil {
		return nil, cmp.Or(now.Err(), err)
	}
	badCRDs := objects.Catalog.LearnCRDs(slices.Concat(previous, documents))
	documents, misplaced := d.Place(objects.Catalog, documents, namespace)
	previous, previousMisplaced := d.Place(objects.Catalog, previous, namespace)
	if err := files.Join([]error{now.Err(), before.Err(), badCRDs, misplaced, previousMisplaced}); err != nil {
		return nil, err
	}
	for _, arg := range d.deletions {
		t, err := session.ParseTarget(objects.Catalog, namespace, arg)
		if err != nil {
			return nil, fmt.Errorf("--delete: %w", err)
		}
		c.remove(t.Served.Preferred().String(), t.Key)
	}
	if d.tool.Release {
		if err := d.pruneRelease(ctx, c, answers, objects, namespace, documents, previous); err != nil {
			return nil, err
		}
	}
	if err := d.askServer(ctx, c, objects, documents); err != nil {
		return nil, err
	}
	if d.readMembers {
		c.members = newSurvey(drift.NewChecker(answers, objects, d.memberTimeout), objects, c)
		c.members.conflictsMatter = slices.ContainsFunc(d.failOn, func(name string) bool {
			return strings.EqualFold(name, string(prism.RiskRefused))
		})
	}
	return d.preview(ctx, answers, c)
}

// takeMode returns the value of --reconcile, which on a control plane is part of the change.
func (d *diff) takeMode() prism.Mode {
	flag := d.Flags.Lookup(settings.ModeFlag)
	if !flag.Changed {
		return ""
	}
	mode := prism.Mode(flag.Value.String())
	_ = flag.Value.Set(flag.DefValue) // Any text is a value.
	flag.Changed = false
	return mode
}

// askServer adds the documents to the change, each as a dry run has it where there can be one.
func (d *diff) askServer(ctx context.Context, c *change, objects *connect.Objects, documents []*files.Document) error {
	config, err := d.RESTConfig()
	if err != nil {
		return err
	}
	authorization, err := authorizationv1client.NewForConfig(config)
	if err != nil {
		return err
	}
	dryRun := asker{tool: d.tool, Objects: objects, Reviews: authorization.SelfSubjectAccessReviews()}
	wanted := make([]*unstructured.Unstructured, len(documents))
	for i, document := range documents {
		wanted[i] = document.Unstructured
	}
	var refusals []error
	for i, result := range dryRun.Apply(ctx, wanted) {
		document, name := documents[i], kinds.KeyOf(documents[i]).String()
		if result.Unasked != "" {
			c.notes.Add("The API server was not asked whether it takes these, as "+result.Unasked, name)
		}
		switch {
		case result.Refusal != nil:
			refusals = append(refusals, document.Blame(result.Refusal))
		case result.Stored != nil:
			c.replace, c.stored = append(c.replace, document), append(c.stored, result.Stored)
			c.noteKeptFields(document, result.Stored)
		default:
			c.apply = append(c.apply, document)
			if d.tool.ServerSide && result.Unasked != "" {
				c.gaps = append(c.gaps, prism.Gap{
					Reason: prism.GapNotSimulated, Remedy: "Have someone run this who may change them.",
					Message: "These are taken as applied on the client side, which may keep a field that the server side removes.",
				}.On(kinds.KeyOf(document).Reference()))
			}
		}
	}
	return files.Join(refusals)
}

func (c *change) noteKeptFields(document *files.Document, stored *unstructured.Unstructured) {
	wanted, _ := document.MarshalJSON() // Both were decoded from JSON.
	result, _ := stored.MarshalJSON()
	for _, field := range apiserver.KeptFields(wanted, result) {
		c.notes.Add(apiserver.KeptNote, field+" of "+kinds.KeyOf(document).String())
	}
}
