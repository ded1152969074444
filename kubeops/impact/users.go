package impact

import (
	"slices"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
)

// User is a workload that uses a ConfigMap or Secret.
type User struct {
	Ref object.Ref
	// Restartable is set if it has Pods, and a restart would replace them.
	Restartable bool

	effect     effect
	uses       []refs.Reference
	expansions []refs.Expansion
	// loses is set if the change removes a key that its Pods cannot do without.
	loses bool
}

// effect is how a user comes by a new value.
type effect int

const (
	needsRestart effect = iota
	// needsNewPods is needsRestart for a kind that has no restart.
	needsNewPods
	heldBack
	runsOut
	rollsOut
	refreshes
	nextRun
	noPods
	nextPull
	// waits is for a user whose Pods cannot start until the change is in.
	waits
)

// Config is a change to a ConfigMap or Secret.
type Config struct {
	// Live is nil for a create.
	Live, Desired object.Object
}

// Pushed is what the same batch does to a workload, once the config is in.
type Pushed struct {
	// Desired is nil for a deletion.
	Live, Desired object.Object
	// ReplacesPods is set for a recreate that takes the Pods with it.
	ReplacesPods bool
}

// Changes reports whether a value changes.
func (c Config) Changes() bool { return len(c.changedKeys()) > 0 }

// changedKeys returns the paths of the values that change, such as data.MODE.
func (c Config) changedKeys() (paths []object.Path) {
	for _, field := range []string{"data", "binaryData"} {
		before, after := object.Map(c.Live, field), object.Map(c.Desired, field)
		for _, key := range object.Keys(before, after) {
			if !object.Equal(before[key], after[key]) {
				paths = append(paths, object.Fields(field, key))
			}
		}
	}
	return paths
}

// reaches reports whether a running Pod is out of date, through r, once the value at p has changed.
func (c Config) reaches(r refs.Reference, p object.Path) bool {
	return reads(r, p) && !c.isAwaited(r, p)
}

// isAwaited reports whether r keeps a Pod from starting until the value at p is there.
// That Pod then starts by itself, with the new value.
func (c Config) isAwaited(r refs.Reference, p object.Path) bool {
	return reads(r, p) && !r.Optional && (c.Live == nil || r.Key != "" && r.Use != refs.SubPath && !object.Has(c.Live, p))
}

func reads(r refs.Reference, p object.Path) bool {
	isVariable := r.Use == refs.Variable || r.Use == refs.EnvFrom
	return r.Covers(p[1].Field) && (!isVariable || p[0].Field != "binaryData")
}

// Users returns the workloads that use a value that changes.
func (c Config) Users(w Workloads, pushed map[object.Ref]Pushed) []User {
	changed := c.changedKeys()
	users := w.users(object.RefOf(c.Desired), pushed, c.Live["immutable"] == true, func(r refs.Reference) bool {
		return slices.ContainsFunc(changed, func(p object.Path) bool { return c.reaches(r, p) })
	})
	for i, u := range users {
		// No running Pod holds the login for a registry.
		users[i].Restartable = u.Restartable && u.effect != nextPull
		for _, r := range u.uses {
			if r.Key != "" && !r.Optional && r.Use != refs.SubPath && object.At(c.Desired, "data", r.Key) == nil && object.At(c.Desired, "binaryData", r.Key) == nil {
				users[i].loses = true
			}
		}
		users[i].loses = users[i].loses || slices.ContainsFunc(u.expansions, c.empties)
	}
	waiting := w.users(object.RefOf(c.Desired), pushed, false, func(r refs.Reference) bool {
		return r.Use != refs.ImagePull && slices.ContainsFunc(changed, func(p object.Path) bool { return c.isAwaited(r, p) })
	})
	for _, u := range waiting {
		_, inBatch := pushed[u.Ref]
		if !inBatch && u.effect != noPods && !slices.ContainsFunc(users, func(other User) bool { return other.Ref == u.Ref }) {
			u.effect, u.Restartable = waits, false
			users = append(users, u)
		}
	}
	return users
}

// empties reports whether the change removes the only source of a $(NAME).
func (c Config) empties(e refs.Expansion) bool {
	r := e.Sources[0]
	return len(e.Sources) == 1 && r.Target == object.RefOf(c.Desired) && object.At(c.Live, "data", r.Key) != nil && object.At(c.Desired, "data", r.Key) == nil
}

// Using returns the workloads that use any of a ConfigMap or Secret.
func (w Workloads) Using(config object.Ref) []User {
	return w.users(config, nil, false, func(r refs.Reference) bool { return r.Use != refs.Unmounted })
}

// users returns the workloads with a reference to config that counts.
func (w Workloads) users(config object.Ref, pushed map[object.Ref]Pushed, immutable bool, counts func(refs.Reference) bool) (users []User) {
	seen := map[object.Ref]bool{}
	for _, listed := range w.naming[config] {
		u := User{Ref: object.RefOf(listed)}
		p, inBatch := pushed[u.Ref]
		if !inBatch {
			p = Pushed{Live: listed, Desired: listed}
		}
		// A Job of which some Pods have succeeded is found through those that still run.
		if owner, _ := object.Controller(listed); owner.Type() == "Job.batch" {
			u.Ref = owner
		}
		u.uses = slices.DeleteFunc(refs.Of(p.Desired), func(r refs.Reference) bool { return r.Target != config || !counts(r) })
		if len(u.uses) == 0 || seen[u.Ref] {
			continue
		}
		u.effect, u.expansions = u.effectOf(p, immutable), refs.Expansions(p.Desired)
		u.Restartable = intent.CheckRestart(u.Ref) == nil && slices.Contains([]effect{needsRestart, refreshes, nextPull}, u.effect)
		seen[u.Ref], users = true, append(users, u)
	}
	return users
}

// effectOf takes the files of an immutable config to stay, as the kubelet does not watch it.
func (u User) effectOf(p Pushed, immutable bool) effect {
	isFile := func(r refs.Reference) bool { return r.Use == refs.Volume || r.Use == refs.Projected }
	stays := slices.ContainsFunc(u.uses, func(r refs.Reference) bool { return r.Use != refs.ImagePull && (immutable || !isFile(r)) })
	restartable := intent.CheckRestart(u.Ref) == nil
	newTemplate := restartable && !object.Equal(object.At(p.Live, "spec", "template"), object.At(p.Desired, "spec", "template"))
	switch {
	case u.Ref.Kind == "CronJob", u.Ref.Kind == "Job" && object.At(p.Desired, "spec", "suspend") == true:
		return nextRun
	case hasNoPods(p.Live) || hasNoPods(p.Desired):
		return noPods
	case p.ReplacesPods, newTemplate && !holdsBack(p.Desired):
		return rollsOut
	case newTemplate:
		return heldBack
	case !stays && slices.ContainsFunc(u.uses, isFile):
		return refreshes
	case !stays:
		return nextPull
	case restartable:
		return needsRestart
	case u.Ref.Kind == "Job":
		return runsOut
	}
	return needsNewPods
}

func hasNoPods(o object.Object) bool {
	if o["kind"] == "DaemonSet" {
		return object.At(o, "status", "observedGeneration") != nil && number(o, 0, "status", "desiredNumberScheduled") == 0
	}
	return replicas(o) == 0
}

// holdsBack reports whether a workload keeps some Pods on their old template.
func holdsBack(o object.Object) bool {
	return object.At(o, "spec", "paused") == true || onDelete(o) || partition(o) > 0
}
