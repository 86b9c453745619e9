package inquiry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/cause"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Unread is what was not read in some clusters. It bears on no verdict.
type Unread struct {
	// Reason is NotVisible for a missing right, and otherwise NotRead.
	Reason prism.GapReason `json:"reason"`
	// Message says what, and which right would show it.
	Message  string   `json:"message"`
	Clusters []string `json:"clusters"`
}

var (
	noProxy  = notRead("Karmada has no proxy to it. Its Cluster needs impersonatorSecretRef, and for Pull proxyURL")
	notThere = notRead("its copy was not found. If an override renames it, you need get on effectivebindings/manifests")
	notAsked = notRead(fmt.Sprintf("only %d objects are asked about at once. Explain this one alone", mostObjects))
)

func notRead(why string) Unread {
	return Unread{Reason: prism.GapNotRead, Message: "Not read: " + why + "."}
}

func unreadFor(err error, key model.Key, resource schema.GroupVersionResource) *Unread {
	var list *members.ListError
	errors.As(err, &list)
	refused := func(format string, args ...any) *Unread {
		return &Unread{Reason: prism.GapNotVisible, Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case list != nil && list.Err == nil:
		return &Unread{Reason: prism.GapNotRead, Message: "There may be more: " + list.Error() + "."}
	case strings.Contains(err.Error(), "impersonatorSecretRef"):
		return &noProxy
	case !apierrors.IsForbidden(err):
		return new(notRead(redact.Error(key, err.Error())))
	case members.AboutCluster(err):
		return refused("Not read: you need get on clusters/proxy, and in the member %s.", rights(key, resource, nil))
	case !refusedByMember(err):
		// Karmada passes on all of a caller's groups, but lets members accept only the subjects of such bindings.
		return refused("Not read: the member does not let Karmada act as you. " +
			"A ClusterRoleBinding for clusters/proxy must name you, and each of your groups.")
	case list != nil && list.Resource == members.Events:
		return refused("Events not read: in the member you need %s.", rights(key, resource, list))
	}
	return refused("Not read: in the member you need %s.", rights(key, resource, list))
}

// refusedByMember is true if the request arrived as the caller's, who lacks a right there.
func refusedByMember(err error) bool {
	return apierrors.IsForbidden(err) && !members.AboutCluster(err) && !strings.Contains(err.Error(), "cannot impersonate")
}

func onlyPods(key model.Key, resource schema.GroupVersionResource, refused *members.ListError) *Unread {
	return &Unread{
		Reason: prism.GapNotVisible,
		Message: "Only its newest pods were read, so refused ones are missed. For all, in the member you need " +
			rights(key, resource, refused) + ".",
	}
}

// rights words those that reading an object's evidence needs, from the list that was refused or from the start.
func rights(key model.Key, resource schema.GroupVersionResource, refused *members.ListError) string {
	var lists []string
	if between, indirect := cause.Between(key.GroupKind()); indirect {
		lists = append(lists, between.Resource)
	}
	if cause.MakesPods(key.GroupKind()) || refused != nil && refused.Resource == members.Pods {
		lists = append(lists, members.Pods.Resource)
	}
	lists = append(lists, members.Events.Resource)
	needs := "get on " + resource.Resource + " and list on "
	if refused != nil {
		needs, lists = "list on ", lists[max(slices.Index(lists, refused.Resource.Resource), 0):]
	}
	needs += strings.Join(lists, ", ")
	if key.Namespace != "" {
		needs += " in the namespace " + key.Namespace
	}
	return needs
}
