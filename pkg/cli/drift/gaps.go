package drift

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/members"
)

// cause is why copies could not be compared.
type cause struct {
	reason          prism.GapReason
	message, remedy string
	lasting         bool
}

var (
	manifestHidden = cause{
		prism.GapNotVisible, "You may not get the manifests of these.", "Ask for get on them and on effectivebindings/manifests.", true,
	}
	noManifest = cause{prism.GapNotRead, "Prism has no manifest for these.", "See kubectl prism explain.", false}
	masked     = cause{
		prism.GapNotVisible, "Values in the manifests of these are masked for you.",
		"Ask for get on their overrides, or for a Secret on its Works.", true,
	}
	secretMasked = cause{
		prism.GapNotVisible, "The values of these Secrets were not compared, as an override applies or you may not get them.",
		"Apply them under Abort, and run kubectl prism drift with get on them and on their Works.", true,
	}
	addedByAdmission = cause{
		prism.GapNoEvidence, "A member's admission added to the pod templates of these. Their pods restart unless it adds the same on an update.",
		"Put what it added in the manifest, or check that its rules cover updates.", true,
	}
	scriptFailed = cause{
		prism.GapInterpreterFailed, "The interpreter failed to say which fields of these Karmada retains.", "Correct its retention script.", true,
	}
	retainedByWebhook = cause{
		prism.GapNotSimulated, "An interpreter webhook decides which fields of these Karmada retains, and the plugin does not call it.",
		"Compare the differences with what that webhook retains.", true,
	}
	mayBeLeftOver = cause{
		prism.GapNoEvidence, "These have fields in a member that may be left from an earlier manifest.",
		"Let Karmada send the manifest, or compare the field by hand.", true,
	}
)

func memberForbids(cluster string) cause {
	return cause{prism.GapNotVisible, "You may not read these in " + cluster + ".", "Ask for get on clusters/proxy, and on them in the member.", true}
}

func unreachable(cluster string) cause {
	return cause{prism.GapNoEvidence, cluster + " does not answer through clusters/proxy.", "Check that cluster, and Karmada's way to it.", false}
}

func noProxy(cluster string) cause {
	return cause{
		prism.GapNoEvidence, "Karmada has no proxy to " + cluster + ", so these cannot be read there.",
		"Give the Cluster an impersonatorSecretRef, and in Pull mode a proxyURL.", true,
	}
}

// unread is the result of a read that failed.
func unread(cluster string, err error) Result {
	if members.Forbidden(err) {
		return memberForbids(cluster).result("you may not read it there: %v", err)
	}
	return unreachable(cluster).result("cannot reach the cluster: %v", err)
}

// result returns an Unknown one, whose message has the details.
func (c cause) result(format string, args ...any) Result {
	return Result{Outcome: Unknown, Message: fmt.Sprintf(format, args...), Gap: *c.gap(), Lasting: c.lasting}
}

func (c cause) gap() *prism.Gap {
	return &prism.Gap{Reason: c.reason, Message: c.message, Remedy: c.remedy}
}

// gapsOf returns those of the Unknown results.
func gapsOf(results []Result) (gaps []prism.Gap) {
	for i := range results {
		if results[i].Outcome == Unknown {
			gaps = append(gaps, results[i].Gap)
		}
	}
	return gaps
}

// Select is Objects.Select, with a gap in place of the error for a right that the caller lacks.
func Select(
	ctx context.Context, answers connect.Views, objects *connect.Objects, filter connect.Filter,
) (connect.Listing, []prism.Gap, error) {
	listing, err := objects.Select(ctx, answers, filter)
	if !apierrors.IsForbidden(err) {
		return listing, nil, err
	}
	return listing, []prism.Gap{{
		Reason: prism.GapNotVisible, Message: fmt.Sprintf("The selector may cover more than you may list (%v).", err),
		Remedy: "Ask for that right, or name the objects.",
	}}, nil
}
