package redact_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics/legacyregistry"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/reconcile"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/server/events"
)

// refusingServer takes Events. It refuses every other request, and quotes what
// it was sent and the Work that it has under that name, as a webhook can.
type refusingServer struct {
	events *gbytes.Buffer
	works  map[string]string
}

func (s refusingServer) ServeHTTP(answer http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	answer.Header().Set("Content-Type", "application/json")
	if strings.Contains(request.URL.Path, "/events") {
		_, _ = s.events.Write(body)
		_, _ = io.WriteString(answer, "{}")
		return
	}
	_, work, _ := strings.Cut(request.URL.Path, "/namespaces/")
	message := "denied " + asProse(string(body)+s.works[work])
	answer.Header().Set("Warning", fmt.Sprintf("299 - %q", message))
	answer.WriteHeader(http.StatusBadRequest)
	_, _ = fmt.Fprintf(answer, `{"apiVersion":"v1","kind":"Status","status":"Failure","code":400,"message":%q}`,
		message)
}

// events runs the reconcile loop and the announcer until they have told of every warning and of a failed write.
func (w *world) events() string {
	handler := refusingServer{gbytes.NewBuffer(), map[string]string{}}
	w.each("Work", func(work *unstructured.Unstructured) {
		handler.works[work.GetNamespace()+"/works/"+work.GetName()] = w.text(work)
	})
	server := httptest.NewServer(handler)
	defer server.Close()
	v := w.views(w.objects)
	config := &rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}
	reconciler, err := reconcile.New(config, v, w.options())
	w.Expect(err).NotTo(HaveOccurred())
	announcer, err := events.New(config, v, 0)
	w.Expect(err).NotTo(HaveOccurred())
	expected := w.expectedEvents(v.Results())

	ctx, stop := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { reconciler.Run(ctx, writer.NoElection) })
	running.Go(func() { announcer.Run(ctx, writer.NoElection) })
	defer running.Wait()
	defer stop()
	sent := func() string { return string(handler.events.Contents()) }
	for _, reason := range expected {
		w.Eventually(sent, time.Minute, time.Millisecond).Should(ContainSubstring(`"reason":%q`, reason))
	}
	return sent()
}

func (w *world) expectedEvents(results []*engine.Result) []string {
	reasons := map[string]bool{}
	for _, result := range results {
		if result.View == nil || result.Template == nil {
			continue
		}
		for _, finding := range result.View.Status.Findings {
			reasons[finding.Reason] = finding.Severity != prism.SeverityInfo
		}
		for _, action := range result.View.Status.Actions {
			if w.mode == prism.ModeFull && (action.Type == "CreateWork" || action.Type == "UpdateWork") {
				reasons["ActionFailed"] = true
			}
		}
	}
	maps.DeleteFunc(reasons, func(_ string, expected bool) bool { return !expected })
	return slices.Sorted(maps.Keys(reasons))
}

func (w *world) log() string {
	log := captureLog()
	w.events()
	return string(log.Contents())
}

func (w *world) metrics() string {
	w.events()
	answer := httptest.NewRecorder()
	legacyregistry.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return answer.Body.String()
}
