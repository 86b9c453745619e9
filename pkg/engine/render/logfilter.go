package render

import (
	"runtime"
	"strings"
)

const withheld = "Withheld a message of Karmada's overriders; findings name any rule that fails"

// LogFilter is a klog filter that withholds what Karmada's overriders log. Their
// messages quote the values of overrides, which may be bound for a Secret.
type LogFilter struct{}

// Filter implements klog.LogFilter.
func (LogFilter) Filter(args []any) []any { return args }

// FilterF implements klog.LogFilter.
func (LogFilter) FilterF(format string, args []any) (string, []any) {
	if calledByOverrider() {
		return withheld, nil
	}
	return format, args
}

// FilterS implements klog.LogFilter.
func (LogFilter) FilterS(message string, keysAndValues []any) (string, []any) {
	return message, keysAndValues
}

func calledByOverrider() bool {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "k8s.io/klog/") {
			return strings.Contains(frame.Function, "/pkg/util/overridemanager.")
		}
	}
}
