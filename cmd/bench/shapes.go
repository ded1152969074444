package main

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/object"
)

// A shape is one way for an input to be large.
type shape struct {
	name string
	// small is the smaller of the two sizes that are compared.
	small int
	// objects holds the given pairs of name and value.
	objects func(pairs [][2]string) []object.Object
}

var shapes = []shape{
	{"keys", 500, func(pairs [][2]string) []object.Object {
		data := object.Object{}
		for _, p := range pairs {
			data[p[0]] = p[1]
		}
		return []object.Object{configMap("large", data)}
	}},
	{"keyed items", 500, func(pairs [][2]string) []object.Object {
		return podTemplate("env", pairs, func(name, value string) any { return object.Object{"name": name, "value": value} })
	}},
	{"plain items", 500, func(pairs [][2]string) []object.Object {
		return podTemplate("args", pairs, func(name, value string) any { return "--" + name + "=" + value })
	}},
	{"documents", 100, func(pairs [][2]string) (all []object.Object) {
		for _, p := range pairs {
			all = append(all, configMap(p[0], object.Object{"setting": p[1]}))
		}
		return all
	}},
}

// A rewrite replaces a word that is in every name, or in every value.
type rewrite struct{ name, from, to string }

var rewrites = []rewrite{{"changed", "value-old", "value-new"}, {"renamed", "name-old", "name-new"}}

func (s shape) ofSize(n int) []object.Object {
	pairs := make([][2]string, n)
	for i := range pairs {
		pairs[i] = [2]string{fmt.Sprintf("name-old-%05d", i), fmt.Sprintf("value-old-%05d", i)}
	}
	return s.objects(pairs)
}

// scalingLabel selects the objects of a shape.
const scalingLabel = "scaling"

func labelled(apiVersion, kind, name string) object.Object {
	return object.Object{"apiVersion": apiVersion, "kind": kind, "metadata": object.Object{"name": name, "labels": object.Object{scalingLabel: "on"}}}
}

func configMap(name string, data object.Object) object.Object {
	return object.With(labelled("v1", "ConfigMap", name), data, "data")
}

// podTemplate returns a Deployment whose container has one long list.
func podTemplate(field string, pairs [][2]string, item func(name, value string) any) []object.Object {
	list := make([]any, len(pairs))
	for i, p := range pairs {
		list[i] = item(p[0], p[1])
	}
	labels := object.Object{"app": "large"}
	return []object.Object{object.With(labelled("apps/v1", "Deployment", "large"), object.Object{
		"selector": object.Object{"matchLabels": labels},
		"template": object.Object{
			"metadata": object.Object{"labels": labels},
			"spec":     object.Object{"containers": []any{object.Object{"name": "app", "image": "app:1", field: list}}},
		},
	}, "spec")}
}
