// Package pause is a pause as a value: the few edits that keep a GitOps tool from
// reverting a hotfix, and the record of them that is kept in the cluster.
//
// The record is an annotation on the first object that the pause changes, written
// with that change. So no pause exists without its record, and anyone can lift
// it. The package is pure.
package pause

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
)

const (
	// Label is on each object that holds a record, so that they can be listed.
	Label     = "kamend/paused"
	keyPrefix = "kamend/pause-"
)

// Pause holds one hotfix.
type Pause struct {
	ID string `json:"id"`
	// For is the object of the hotfix, and Fields are the first that it changed.
	For    object.Ref    `json:"object"`
	Fields []object.Path `json:"fields,omitempty"`
	// Of names what is paused, such as "Argo CD application shop".
	Of string    `json:"paused"`
	By string    `json:"by"`
	At time.Time `json:"time"`
	// Lift is the command that lifts it.
	Lift string `json:"lift"`
	// Holder is the object with the record.
	Holder object.Ref `json:"holder"`
	// Edits are in the order in which they are made.
	Edits []Edit `json:"edits"`
}

// Objects returns those that the pause changes, in its order. The holder is the first.
func (p Pause) Objects() []object.Ref {
	all := []object.Ref{p.Holder}
	for _, e := range p.Edits {
		if !slices.ContainsFunc(all, e.Object.Same) {
			all = append(all, e.Object)
		}
	}
	return all
}

// Make returns one of the pause's objects with its part of the pause.
func (p Pause) Make(ref object.Ref, o object.Object) object.Object {
	for _, e := range p.Edits {
		if e.Object.Same(ref) {
			o = e.make(o)
		}
	}
	if p.Holder.Same(ref) {
		o = object.With(object.With(o, p.record(), "metadata", "annotations", keyPrefix+p.ID), "true", "metadata", "labels", Label)
	}
	return o
}

// StandsIn reports whether one of its objects has all its part of the pause.
func (p Pause) StandsIn(o object.Object) bool {
	return !slices.ContainsFunc(p.Edits, func(e Edit) bool { return e.Object.Same(object.RefOf(o)) && !e.holds(o) })
}

// Lift returns an object without the lifted pauses, but for what the kept ones need as well.
func Lift(ref object.Ref, o object.Object, lifted, kept []Pause) object.Object {
	for _, p := range lifted {
		for _, e := range p.Edits {
			if e.Object.Same(ref) && !slices.ContainsFunc(kept, func(other Pause) bool { return slices.ContainsFunc(other.Edits, e.same) }) {
				o = e.lift(o)
			}
		}
		o = remove(o, object.Fields("metadata", "annotations", keyPrefix+p.ID))
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(object.Map(o, "metadata", "annotations"))), isRecord) {
		o = remove(o, object.Fields("metadata", "labels", Label))
	}
	return o
}

// Shares reports whether two pauses have an edit in common.
func (p Pause) Shares(other Pause) bool {
	return slices.ContainsFunc(p.Edits, func(e Edit) bool { return slices.ContainsFunc(other.Edits, e.same) })
}

// Without returns the pauses that are not among others.
func Without(all, others []Pause) []Pause {
	return slices.DeleteFunc(slices.Clone(all), func(p Pause) bool {
		return slices.ContainsFunc(others, func(other Pause) bool { return other.ID == p.ID })
	})
}

func isRecord(annotation string) bool { return strings.HasPrefix(annotation, keyPrefix) }

// IsMark reports whether an annotation is a pause's, and so says nothing of the workload.
func IsMark(annotation string) bool {
	return isRecord(annotation) || annotation == FluxSwitch[2].Field
}

// record is YAML that a person can read where they come upon it.
func (p Pause) record() string {
	var b strings.Builder
	line := func(lead string, v any) {
		encoded, _ := json.Marshal(v) // each value is JSON by construction
		b.WriteString(lead + string(encoded) + "\n")
	}
	line("paused: ", p.Of)
	line("by: ", p.By)
	line("time: ", p.At.UTC().Truncate(time.Second))
	line("lift: ", p.Lift)
	line("object: ", p.For)
	line("fields: ", p.Fields)
	b.WriteString("edits:\n")
	for _, e := range p.Edits {
		line("- ", e)
	}
	return b.String()
}

// In returns the pauses on record in an object, the oldest first, and an error for each that cannot be read.
func In(o object.Object) (pauses []Pause, damaged []error) {
	// A Deployment's annotations are copied to its ReplicaSets, but not its labels.
	if object.At(o, "metadata", "labels", Label) == nil {
		return nil, nil
	}
	annotations, holder := object.Map(o, "metadata", "annotations"), object.RefOf(o)
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if !isRecord(key) {
			continue
		}
		p, err := parse(object.String(annotations, key))
		if err != nil {
			damaged = append(damaged, fmt.Errorf("the annotation %s of %s is no record of a pause: %w", key, holder, err))
			continue
		}
		p.ID, p.Holder = strings.TrimPrefix(key, keyPrefix), holder
		pauses = append(pauses, p)
	}
	slices.SortStableFunc(pauses, func(a, b Pause) int { return a.At.Compare(b.At) })
	return pauses, damaged
}

func parse(record string) (p Pause, err error) {
	data, err := yaml.YAMLToJSON([]byte(record))
	if err == nil {
		err = utiljson.Unmarshal(data, &p)
	}
	if err == nil && p.For.Name == "" {
		err = fmt.Errorf("it names no object")
	}
	// Whoever may annotate the holder writes this, and must not get to change other fields through whoever lifts it.
	for _, e := range p.Edits {
		if !slices.ContainsFunc(switches, func(known object.Path) bool { return known.String() == e.Path.String() }) {
			err = fmt.Errorf("no pause changes %s", e.Path)
		}
	}
	return p, err
}
