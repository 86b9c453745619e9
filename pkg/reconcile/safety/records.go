package safety

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/store"
)

// RecordInterval is how often the ConfigMaps are brought up to date.
const RecordInterval = time.Second

// RecordKeeper keeps the ConfigMaps of plan.Records in step with the loop, and
// takes an operator's orders from them.
type RecordKeeper struct {
	API     writer.API
	Views   Views
	Records plan.Records
	Brake   *Brake
	Fights  *Fights
	Left    *LeftBehind
	// SettleTime and GracePeriod are the loop's.
	SettleTime, GracePeriod time.Duration
	// Resume is given the subjects that may go on.
	Resume func(...model.Key)

	// answered is the version of the brake's ConfigMap whose request to lift was last answered.
	answered string
	// fightsWritten is set once this term has written the ConfigMap of fights, and until it has none.
	fightsWritten bool
	failing       bool
}

// Run works for one term, until ctx ends.
func (k *RecordKeeper) Run(ctx context.Context) {
	ticker := time.NewTicker(RecordInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-k.Brake.tripped:
		}
		err := errors.Join(k.keepBrake(ctx), k.keepFights(ctx), k.keepLeftBehind(ctx))
		if err != nil && !k.failing && ctx.Err() == nil {
			klog.ErrorS(err, "Cannot keep Prism's ConfigMaps, so views lack what they record and a restart forgets it",
				"namespace", k.Records.Namespace)
		}
		k.failing = err != nil
	}
}

func (k *RecordKeeper) keepBrake(ctx context.Context) error {
	key := k.Records.Brake()
	record := readRecord(k.Views, key)
	k.Brake.loadRemovals()
	if len(k.Brake.record()) == 0 {
		k.Brake.review(k.SettleTime, k.GracePeriod)
		return k.write(ctx, key, record, k.Brake.record())
	}
	// Nothing may be released on a count that lags.
	k.Views.Flush()
	if record != nil && record.Annotations.Get(prism.LiftAnnotation) != "" {
		if err := k.answerLift(ctx, record); err != nil {
			return err
		}
	}
	k.Resume(k.Brake.review(k.SettleTime, k.GracePeriod)...)
	return k.write(ctx, key, record, k.Brake.record())
}

// answerLift grants a request once. If the record stays, the request is taken off it,
// or it would hold for later writes too.
func (k *RecordKeeper) answerLift(ctx context.Context, record *model.Template) error {
	var names []string
	request := record.Annotations.Get(prism.LiftAnnotation)
	if json.Unmarshal([]byte(request), &names) != nil {
		klog.InfoS("The brake stays on: a request to lift it must name the objects; see kubectl prism actions",
			"request", request)
	} else if record.ResourceVersion != k.answered {
		k.answered = record.ResourceVersion
		k.Resume(k.Brake.lift(sets.New(names...))...)
	}
	if len(k.Brake.record()) == 0 {
		return nil
	}
	return writer.PatchRecord(ctx, k.API, record.Key, types.MergePatchType, map[string]any{"metadata": map[string]any{
		"resourceVersion": record.ResourceVersion, "annotations": map[string]any{prism.LiftAnnotation: nil},
	}})
}

func (k *RecordKeeper) keepFights(ctx context.Context) error {
	key := k.Records.Fights()
	record := readRecord(k.Views, key)
	if record == nil && k.fightsWritten {
		// Either an operator has deleted it, or the store has yet to see it.
		actual, err := k.API.Get(ctx, writer.RecordAt(key))
		if err != nil || actual != nil {
			return err
		}
		k.Resume(k.Fights.resume()...)
	}
	data := k.Fights.record()
	err := k.write(ctx, key, record, data)
	k.fightsWritten = len(data) > 0 && (err == nil || k.fightsWritten)
	return err
}

// write makes a record hold data. One with no data is deleted.
func (k *RecordKeeper) write(ctx context.Context, key model.Key, record *model.Template, data map[string]string) error {
	if maps.Equal(plan.Entries(record), data) && (record == nil || len(data) > 0) {
		return nil
	}
	if len(data) > 0 {
		return writer.ApplyRecord(ctx, k.API, key, data)
	}
	req, err := writer.NewRequest(writer.RecordAt(key), &plan.Write{Old: record})
	if err != nil {
		return err
	}
	_, err = k.API.Send(ctx, req)
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func readRecord(v Views, key model.Key) (record *model.Template) {
	v.Read(func(r *store.Reader) { record = r.Template(key) })
	return record
}
