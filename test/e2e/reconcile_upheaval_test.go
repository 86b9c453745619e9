package e2e

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// upheaval is a Delete, a Preserve with a dependency, a handover to a wildcard and a bystander, ready to be set off.
type upheaval struct {
	doomed, spared, dependency, handed, bystander thing
	wildcard                                      thing
	copies                                        arrivals
}

func (s scene) upheaval() upheaval {
	GinkgoHelper()
	u := upheaval{doomed: s.clusterRole("doomed"), dependency: s.configMap("dependency")}
	u.spared = s.deployment("spared", u.dependency)
	u.handed = s.create(thing{"v1", "ServiceAccount", s.ns, "handed"}, nil)
	u.bystander = s.create(thing{"v1", "Secret", s.ns, "bystander"}, nil)
	s.policy(placing{name: "deletes", clusterWide: true, selects: s.byLabel(u.doomed.apiVersion, u.doomed.kind), onUnmatch: "Delete"})
	s.policy(placing{name: "preserves", selects: s.byLabel("apps/v1", "Deployment"), onUnmatch: "Preserve", spec: tree{"propagateDeps": true}})
	first := s.policy(placing{name: "first", selects: s.byLabel("v1", "ServiceAccount"), onUnmatch: "Delete"})
	u.wildcard = s.policy(placing{name: "wildcard", onUnmatch: "Delete", selects: []tree{
		{"apiVersion": "*", "kind": "*", "name": u.handed.name}, {"apiVersion": "*", "kind": "*", "name": u.bystander.name},
	}})
	expectIn(member1, u.doomed)
	u.copies = expectIn(member1, u.spared, u.dependency, u.handed, u.bystander)
	expectHeldBy(first, u.handed)
	expectPropagated(u.doomed, u.spared, u.dependency, u.bystander)
	return u
}

// begin relabels the objects, in an order that follows the suite's seed.
func (u upheaval) begin() {
	GinkgoHelper()
	things := []thing{u.doomed, u.spared, u.handed}
	for _, i := range seededRandom().Perm(len(things)) {
		things[i].leaveScene()
	}
}

func (u upheaval) expectOver() {
	GinkgoHelper()
	unstickPreservingWorks(u.spared, u.dependency)
	expectUnbound(u.doomed, u.spared)
	expectGone(member1, u.doomed)
	expectNoWork(u.dependency)
	expectHeldBy(u.wildcard, u.handed, u.bystander)
	expectKept(u.copies)
}

// writesDone reports whether Prism has made its last write for each of the three changes.
func (u upheaval) writesDone() bool {
	holder, _ := u.handed.binding().field(plane.Karmada, "metadata", "labels", "binding.karmada.io/managed-by")()
	deleted, err := u.dependency.work(member1).field(plane.Karmada, "metadata", "deletionTimestamp")()
	return holder == prismv1alpha1.ManagedBy && (deleted != nil || apierrors.IsNotFound(err)) && !slices.ContainsFunc(
		[]thing{u.doomed.binding(), u.spared.binding()},
		func(t thing) bool { return !apierrors.IsNotFound(errorOf(t.in(plane.Karmada))()) })
}

func seededRandom() *rand.Rand { return rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)) }

// throttlePrism has the API server answer Prism's writes with 429, until release is called.
func (s scene) throttlePrism() (release func()) {
	GinkgoHelper()
	const flowControl = "flowcontrol.apiserver.k8s.io/v1"
	level := s.create(thing{flowControl, "PriorityLevelConfiguration", "", s.ns}, tree{"spec": tree{"type": "Limited", "limited": tree{
		"nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": tree{"type": "Reject"},
	}}})
	all := []string{"*"}
	flow := s.create(thing{flowControl, "FlowSchema", "", s.ns}, tree{"spec": tree{
		"priorityLevelConfiguration": tree{"name": level.name}, "matchingPrecedence": 10,
		"rules": []tree{{
			"subjects":      []tree{{"kind": "User", "user": tree{"name": controlplane.PrismUser}}},
			"resourceRules": []tree{{"verbs": []string{"patch", "delete"}, "apiGroups": all, "resources": all, "namespaces": all, "clusterScope": true}},
		}},
	}})
	Eventually(flow.field(plane.Karmada, "status", "conditions")).Should(ContainElement(HaveKeyWithValue("status", "False")))
	vacate := s.occupyPrismsSeat()
	return func() {
		flow.remove()
		vacate()
	}
}

// occupyPrismsSeat keeps a patch of Prism's open, since even a priority level without seats runs one request at a time.
func (s scene) occupyPrismsSeat() (vacate func()) {
	GinkgoHelper()
	config, err := plane.Karmada.ConfigFor(controlplane.PrismUser)
	Expect(err).NotTo(HaveOccurred())
	client := kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient()
	patch := func(ctx context.Context, body io.Reader) error {
		return client.Patch(types.MergePatchType).Namespace(s.ns).Resource("configmaps").Name("absent").
			Param("dryRun", "All").MaxRetries(0).Body(body).Do(ctx).Error()
	}
	occupying, vacate := context.WithCancel(ctx)
	DeferCleanup(vacate)
	// A patch that began before the flow schema took effect holds no seat, so each try opens another.
	Eventually(func() error {
		endless, writer := io.Pipe()
		context.AfterFunc(occupying, func() { _ = writer.Close() })
		go func() { _ = patch(occupying, endless) }() // It ends only by being refused or cancelled.
		return patch(ctx, strings.NewReader("{}"))
	}).Should(MatchError(apierrors.IsTooManyRequests, "IsTooManyRequests"))
	return vacate
}

// refuseWrites has admission deny the creation of a binding, until allow is called.
func (s scene) refuseWrites(binding thing) (allow func()) {
	GinkgoHelper()
	enforcement := s.validate(binding, "CREATE", "false")
	probe := binding.manifest(tree{}, tree{"spec": tree{"resource": tree{"apiVersion": "v1", "kind": "ConfigMap", "name": "probe"}}})
	Eventually(func() error {
		return karmadaClient.WorkV1alpha2().RESTClient().Post().Namespace(s.ns).Resource("resourcebindings").
			Param("dryRun", "All").Body([]byte(probe)).Do(ctx).Error()
	}).Should(MatchError(ContainSubstring("not this one")))
	return enforcement.remove
}

// limitReplicas stands in for a quota on a binding.
func (s scene) limitReplicas(binding thing, most int) {
	GinkgoHelper()
	s.validate(binding, "UPDATE", fmt.Sprint("object.spec.replicas <= ", most))
	Eventually(func() error {
		_, err := tryKubectl("patch", "resourcebinding", "-n", s.ns, binding.name, "--dry-run=server", "--type=merge",
			"-p", fmt.Sprintf(`{"spec":{"replicas":%d}}`, most+1))
		return err
	}).Should(MatchError(ContainSubstring("not this one")))
}

// validate has the API server refuse an operation on a binding unless the expression holds. It returns what enforces that.
func (s scene) validate(binding thing, operation, expression string) thing {
	GinkgoHelper()
	const admission = "admissionregistration.k8s.io/v1"
	s.create(thing{admission, "ValidatingAdmissionPolicy", "", s.ns}, tree{"spec": tree{
		"matchConstraints": tree{"resourceRules": []tree{{
			"apiGroups": []string{"work.karmada.io"}, "apiVersions": []string{"*"}, "resources": []string{"resourcebindings"},
			"operations": []string{operation}, "resourceNames": []string{binding.name},
		}}},
		"validations": []tree{{"expression": expression, "message": "not this one"}},
	}})
	return s.create(thing{admission, "ValidatingAdmissionPolicyBinding", "", s.ns}, tree{"spec": tree{
		"policyName": s.ns, "validationActions": []string{"Deny"},
	}})
}
