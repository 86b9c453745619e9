package reconcile

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const recordInterval = time.Second

var configMaps = corev1.SchemeGroupVersion.WithResource("configmaps")

// recordKeeper keeps the ConfigMaps of plan.Records in step with the loop, and
// takes an operator's orders from them.
type recordKeeper struct {
	*loop
	// answered is the version of the brake's ConfigMap whose request to lift was last answered.
	answered string
	// fightsWritten is set once this term has written the ConfigMap of fights, and until it has none.
	fightsWritten bool
	failing       bool
}

// resumeBrake starts the term with the brake as the last leader left it. If the
// record cannot be read, the brake may be on.
func (l *loop) resumeBrake() {
	var record *model.Template
	var listed bool
	key := l.records.Brake()
	l.views.Read(func(r *store.Reader) { record, listed = r.Template(key), r.Known(key.GroupKind()) })
	causes := plan.Entries(record)
	l.removals.load()
	l.brake.begin(func(cause string) bool { return !listed || causes[cause] != "" })
}

func (k *recordKeeper) run(ctx context.Context) {
	ticker := time.NewTicker(recordInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-k.brake.tripped:
		}
		err := errors.Join(k.keepBrake(ctx), k.keepFights(ctx), k.keepLeftBehind(ctx))
		if err != nil && !k.failing && ctx.Err() == nil {
			klog.ErrorS(err, "Cannot keep Prism's ConfigMaps, so views lack what they record and a restart forgets it",
				"namespace", k.records.Namespace)
		}
		k.failing = err != nil
	}
}

func (k *recordKeeper) keepBrake(ctx context.Context) error {
	key := k.records.Brake()
	record := k.read(key)
	k.removals.load()
	if len(k.brake.record()) == 0 {
		k.brake.review(k.options.SettleTime, k.options.GracePeriod)
		return k.write(ctx, key, record, k.brake.record())
	}
	// Nothing may be released on a count that lags.
	k.views.Flush()
	if record != nil && record.Annotations.Get(prism.LiftAnnotation) != "" {
		if err := k.answerLift(ctx, record); err != nil {
			return err
		}
	}
	k.enqueue(backlog, 0, k.brake.review(k.options.SettleTime, k.options.GracePeriod)...)
	return k.write(ctx, key, record, k.brake.record())
}

// answerLift grants a request once. If the record stays, the request is taken off it, or it would hold for later writes too.
func (k *recordKeeper) answerLift(ctx context.Context, record *model.Template) error {
	var names []string
	request := record.Annotations.Get(prism.LiftAnnotation)
	if json.Unmarshal([]byte(request), &names) != nil {
		klog.InfoS("The brake stays on: a request to lift it must name the objects; see kubectl prism actions", "request", request)
	} else if record.ResourceVersion != k.answered {
		k.answered = record.ResourceVersion
		k.enqueue(backlog, 0, k.brake.lift(sets.New(names...))...)
	}
	if len(k.brake.record()) == 0 {
		return nil
	}
	return patchRecord(ctx, k.api, record.Key, types.MergePatchType, map[string]any{"metadata": map[string]any{
		"resourceVersion": record.ResourceVersion, "annotations": map[string]any{prism.LiftAnnotation: nil},
	}})
}

func (k *recordKeeper) keepFights(ctx context.Context) error {
	key := k.records.Fights()
	record := k.read(key)
	if record == nil && k.fightsWritten {
		// Either an operator has deleted it, or the store has yet to see it.
		live, err := k.api.get(ctx, location{configMaps, key.Namespace, key.Name})
		if err != nil || live != nil {
			return err
		}
		k.enqueue(backlog, 0, k.fights.resume()...)
	}
	data := k.fights.record()
	err := k.write(ctx, key, record, data)
	k.fightsWritten = len(data) > 0 && (err == nil || k.fightsWritten)
	return err
}

func (k *recordKeeper) read(key model.Key) (record *model.Template) {
	k.views.Read(func(r *store.Reader) { record = r.Template(key) })
	return record
}

// write makes a record hold data. One with no data is deleted.
func (k *recordKeeper) write(ctx context.Context, key model.Key, record *model.Template, data map[string]string) error {
	if maps.Equal(plan.Entries(record), data) && (record == nil || len(data) > 0) {
		return nil
	}
	if len(data) > 0 {
		return applyRecord(ctx, k.api, key, data)
	}
	req, err := newRequest(location{configMaps, key.Namespace, key.Name}, &plan.Write{Old: record})
	if err != nil {
		return err
	}
	_, err = k.api.send(ctx, req)
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// applyRecord applies, since unlike a create, that can be allowed for one name alone.
func applyRecord(ctx context.Context, client api, key model.Key, data map[string]string) error {
	return patchRecord(ctx, client, key, types.ApplyYAMLPatchType, map[string]any{
		"apiVersion": "v1", "kind": key.Kind, "data": data,
		"metadata": map[string]any{"name": key.Name, "labels": map[string]string{"app.kubernetes.io/name": component}},
	})
}

func patchRecord(ctx context.Context, client api, key model.Key, patchType types.PatchType, patch any) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	at := location{configMaps, key.Namespace, key.Name}
	_, err = client.send(ctx, &request{location: at, method: http.MethodPatch, patchType: patchType, body: body})
	return err
}
