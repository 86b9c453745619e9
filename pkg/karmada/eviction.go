package karmada

import (
	"slices"
	"time"
)

// Eviction holds the flags that say whether, and how fast, Karmada moves objects out of a tainted cluster.
type Eviction struct {
	// OnNoExecuteTaint is --enable-no-execute-taint-eviction.
	OnNoExecuteTaint bool
	// TaintManagerOff is --enable-taint-manager=false.
	TaintManagerOff bool
	// Rate is --resource-eviction-rate.
	Rate float32
}

// EvictionSwitches names what keeps a NoExecute taint from evicting: the switches that are off,
// and those that are off by default, of which nothing told the value.
func (s Settings) EvictionSwitches() (off, unknown []string) {
	need := func(on bool, setting, name string) {
		switch {
		case on:
		case s.Assumed.Has(setting):
			unknown = append(unknown, name)
		default:
			off = append(off, name)
		}
	}
	need(s.Gates.Enabled(Failover), string(Failover), "the feature gate "+string(Failover))
	need(s.Eviction.OnNoExecuteTaint, EvictionFlag, "--"+EvictionFlag)
	need(!s.Eviction.TaintManagerOff, TaintManagerFlag, "--"+TaintManagerFlag)
	need(s.Controllers.Runs(ClusterController), ControllersFlag, "the controller "+ClusterController+" in --"+ControllersFlag)
	return off, unknown
}

// HowToTellEviction completes what is said of unknown switches.
const HowToTellEviction = "give it --" + GatesFlag + "=" + string(Failover) +
	"=true or false and --" + EvictionFlag + "=true or false"

// Evicts reports whether every switch is on.
func (s Settings) Evicts() bool {
	off, unknown := s.EvictionSwitches()
	return len(off)+len(unknown) == 0
}

// WithEviction returns the settings with every switch on.
func (s Settings) WithEviction() Settings {
	gates := s.Gates
	s.Gates = gatesWhere(func(gate Gate) bool { return gate == Failover || gates.Enabled(gate) })
	s.Eviction.OnNoExecuteTaint, s.Eviction.TaintManagerOff = true, false
	if s.Controllers != nil {
		s.Controllers = slices.Concat(Controllers{ClusterController, TaintPolicyController}, s.Controllers)
	}
	return s
}

// evictionWorkers is how many the taint manager has for each of its two queues.
const evictionWorkers = 3

// LastStart returns how long after a taint the last eviction in one queue starts. tolerated says for
// each how long its object tolerates the taint. A worker pauses after each one, however many clusters are down.
func (e Eviction) LastStart(tolerated []time.Duration) (last time.Duration) {
	pause := 30 * time.Minute
	if e.Rate > 0 {
		pause = time.Duration(float64(time.Second) / float64(e.Rate))
	}
	var free [evictionWorkers]time.Duration
	for i, due := range slices.Sorted(slices.Values(tolerated)) {
		last = max(due, free[i%evictionWorkers])
		free[i%evictionWorkers] = last + pause
	}
	return last
}
