package chart

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// release is all that helm is given.
type release struct {
	chart           chart
	defaults        object.Object
	name, namespace string
	// layers are in helm's order: the last wins. Parameters win over them all.
	layers     []layer
	parameters []parameter
	// home is the layer for a value that none sets yet.
	home int
	// options are further flags, each as --name=value.
	options []string
	// notes say what a rendering leaves out.
	notes []string
}

// layer is one values file, or what stands for one.
type layer struct {
	// name is for a sentence. Path is set if the layer is a file.
	name, path string
	data       []byte
	values     object.Object
	// isFixed is set if the layer must stay as it is, and asFlags if helm gets it as flags.
	isFixed, asFlags bool
}

func layerOf(name string, data []byte) (layer, error) {
	values, err := readValues(name, data)
	return layer{name: name, data: data, values: values}, err
}

func (l layer) holding(values object.Object) layer {
	l.values, l.data = values, nil
	return l
}

func (l layer) text() []byte {
	if l.data == nil {
		return manifest.Print(l.values)
	}
	return l.data
}

// decides reports whether the layer has a say in the value at p.
func (l layer) decides(p object.Path) bool {
	for i := range p {
		v, present := p[:i+1].Get(l.values)
		if _, isMap := v.(object.Object); !isMap {
			return present
		}
	}
	return true
}

// parameter is one --set.
type parameter struct {
	path  object.Path
	value any
	// index is its place in the list that it was read from.
	index int
	// fixedBy names where it comes from, if it must stay as it is.
	fixedBy string
}

// values returns what the templates see. A null stands for a value that is absent.
func (r release) values() object.Object { return merge(r.defaults, r.given()) }

// given returns the values that are not defaults.
func (r release) given() object.Object {
	all := object.Object{}
	for _, l := range r.layers {
		all = merge(all, l.values)
	}
	for _, p := range r.parameters {
		all = set(all, p.path, p.value)
	}
	return all
}

// flattened returns the release with one layer, in which any value may change.
func (r release) flattened() release {
	r.layers, r.parameters, r.home = []layer{{values: r.given()}}, nil, 0
	return r
}

// with returns the release changed so that the templates see values.
func (r release) with(values object.Object) (release, error) {
	r.layers = slices.Clone(r.layers)
	var kept []parameter
	now := r.values()
	for _, p := range r.parameters {
		v := get(values, p.path)
		switch {
		case object.Equal(v, get(now, p.path)):
			kept = append(kept, p)
		case p.fixedBy != "":
			return r, fmt.Errorf("%s is set by %s", flagName(p.path), p.fixedBy)
		case spell(v) != "" || v == "":
			p.value = v
			kept = append(kept, p)
		}
	}
	r.parameters = kept
	// A second pass removes the defaults that come back when a null gives way to a map.
	for range 2 {
		for _, e := range editsBetween(r.values(), values, nil) {
			r.apply(e)
		}
	}
	return r, nil
}

// apply makes an edit in the layer that decides the value now, or else in one that overrides that.
func (r release) apply(e edit) {
	if e.value == nil {
		// A null is needed only for what remains, and would otherwise be rendered.
		if i := r.decider(e.path); i >= 0 && !r.layers[i].isFixed {
			r.layers[i] = r.layers[i].holding(object.Remove(r.layers[i].values, e.path))
			if get(r.values(), e.path) == nil {
				return
			}
			if get(r.defaults, e.path) == nil {
				r.apply(e)
				return
			}
			r.layers[i] = r.layers[i].holding(set(r.layers[i].values, e.path, nil))
			return
		}
	}
	i := r.decider(e.path)
	switch {
	case i >= 0 && !r.layers[i].isFixed:
	case i < r.home:
		i = r.home
	default:
		i = len(r.layers) - 1
	}
	r.layers[i] = r.layers[i].holding(set(r.layers[i].values, e.path, e.value))
}

// decider returns the last layer that has a say in the value at p, or -1.
func (r release) decider(p object.Path) int {
	for i, l := range slices.Backward(r.layers) {
		if l.decides(p) {
			return i
		}
	}
	return -1
}
