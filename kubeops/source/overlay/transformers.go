package overlay

// The fields of a kustomization that set one value: images, replicas, labels and annotations.

import (
	"maps"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

type image struct{ name, tag, digest string }

func parseImage(v any) (i image) {
	reference, _ := v.(string)
	i.name, i.digest, _ = strings.Cut(reference, "@")
	// A colon before the last slash is that of a registry's port.
	if colon := strings.LastIndex(i.name, ":"); colon > strings.LastIndex(i.name, "/") {
		i.name, i.tag = i.name[:colon], i.name[colon+1:]
	}
	return i
}

func (at site) images(l *layer, op change.Op) edits {
	return func(yield func(source.Files, error) bool) {
		from, to := parseImage(op.From), parseImage(op.To)
		if op.Path[len(op.Path)-1].Field != "image" || to.name == "" {
			return
		}
		for i, entry := range l.items("images") {
			isOfIt := object.String(entry, "newName") == from.name || object.String(entry, "name") == from.name
			if isOfIt && !yield(l.with(at.files, object.Fields("images").Item(i), imageEntry(entry, from, to))) {
				return
			}
		}
	}
}

func imageEntry(entry object.Object, from, to image) object.Object {
	entry = maps.Clone(entry)
	set := func(field, value string) {
		entry[field] = value
		if value == "" {
			delete(entry, field)
		}
	}
	if to.name != from.name {
		set("newName", to.name)
	}
	// Either of the two takes away the other, unless both are given.
	if to.tag != from.tag || to.digest != from.digest {
		set("newTag", to.tag)
		set("digest", to.digest)
		set("tagSuffix", "")
	}
	return entry
}

func (at site) replicas(l *layer, op change.Op) edits {
	return func(yield func(source.Files, error) bool) {
		for i, entry := range l.items("replicas") {
			isOfIt := op.Path.String() == "spec.replicas" && strings.Contains(at.ref.Name, object.String(entry, "name"))
			if isOfIt && !op.Removed && !yield(l.with(at.files, object.Fields("replicas").Item(i).Field("count"), op.To)) {
				return
			}
		}
	}
}

// pairs edits a label or an annotation that the layer gives to all its objects.
func (at site) pairs(l *layer, op change.Op) edits {
	places := []object.Path{object.Fields("commonLabels"), object.Fields("commonAnnotations")}
	for i := range l.items("labels") {
		places = append(places, object.Fields("labels").Item(i).Field("pairs"))
	}
	return func(yield func(source.Files, error) bool) {
		for _, place := range places {
			p := place.Field(op.Path[len(op.Path)-1].Field)
			value, isSet := p.Get(l.content)
			if isSet && object.Equal(value, op.From) && !yield(l.with(at.files, p, op.To)) {
				return
			}
		}
	}
}
