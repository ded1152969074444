package follow

import (
	"time"

	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
)

// Progress is how one object fares.
type Progress struct {
	Ref object.Ref
	// Rollout is the verdict. Its reason is that of the gravest problem.
	report.Rollout
	Status health.Status
	// Held is set if nothing more will happen until someone acts.
	Held bool
	// Gone is set if the object no longer exists, or is being deleted.
	Gone bool
	// Inherited is set if its trouble began before the push.
	Inherited bool
	// restRolls is set if a part of the push is reverted, and the rest is still on its way.
	restRolls bool
	// FailsIn is how much longer the problem must hold to count as a failure, or 0.
	FailsIn time.Duration
	// Warnings are the latest events of the object and of its troubled Pod, the oldest first.
	Warnings []Warning
	Log      Log
	// Notes say what the user may not read, and what is missing for that.
	Notes []string

	// Read is set once the object has been read, and Whole once all that the verdict rests on has.
	Read, Whole bool
	// Err is why the rest may be out of date.
	Err error
}

// Log is the end of what a crashed container wrote.
type Log struct {
	Pod, Container string
	Lines          []string
}

// settled reports whether waiting would not change the verdict.
func (p Progress) settled() bool { return p.Whole && !p.isOnItsWay() }

func (p Progress) isOnItsWay() bool { return p.State == report.Progressing && !p.Held || p.restRolls }

// FailsThePush reports whether the push is to blame for how the object fares at the end of a wait.
func (p Progress) FailsThePush(timedOut bool) bool {
	return !p.Inherited && (p.State == report.Unhealthy || timedOut && p.isOnItsWay())
}

// CanBeUndone is false if nothing of the push is left in the object.
func (p Progress) CanBeUndone() bool { return p.State != report.Reverted || p.restRolls }
