package overlay

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// generators edits the keys of a ConfigMap in the literal, file or env file that each comes from.
func (at site) generators(l *layer, op change.Op) edits {
	return func(yield func(source.Files, error) bool) {
		if at.ref.Type() != "ConfigMap" || len(op.Path) != 2 || op.Path[0].Field != "data" {
			return
		}
		for i, entry := range l.items("configMapGenerator") {
			g := generator{l, object.Fields("configMapGenerator").Item(i), entry}
			value, _ := op.To.(string)
			if strings.Contains(at.ref.Name, object.String(entry, "name")) && !yield(g.set(at.files, op.Path[1].Field, value, op.Removed)) {
				return
			}
		}
	}
}

type generator struct {
	layer *layer
	path  object.Path
	entry object.Object
}

func (g generator) texts(field string) (texts []string) {
	for _, item := range object.List(g.entry, field) {
		text, _ := item.(string)
		texts = append(texts, text)
	}
	return texts
}

func (g generator) envFiles() (paths []string) {
	for _, name := range append(g.texts("envs"), object.String(g.entry, "env")) {
		if name != "" {
			paths = append(paths, filepath.Join(g.layer.dir, name))
		}
	}
	return paths
}

func (g generator) set(files source.Files, key, value string, remove bool) (source.Files, error) {
	for i, literal := range g.texts("literals") {
		old, isKey := strings.CutPrefix(literal, key+"=")
		switch at := g.path.Field("literals").Item(i); {
		case isKey && remove:
			return g.layer.with(files, at, nil)
		case isKey:
			return g.layer.with(files, at, key+"="+quoted(value, quoteOf(old)))
		}
	}
	for i, item := range g.texts("files") {
		switch itsKey, name := keyAndFile(item); {
		case itsKey == key && remove:
			return g.layer.with(files, g.path.Field("files").Item(i), nil)
		case itsKey == key:
			return files.With(filepath.Join(g.layer.dir, name), append([]byte{}, value...))
		}
	}
	isLine := !strings.ContainsAny(value, "\r\n")
	for i, path := range g.envFiles() {
		data, err := files.Read(path)
		if err != nil {
			return files, err
		}
		edited, wasThere := withVariable(data, key, value, remove || !isLine)
		takesNew := i == len(g.envFiles())-1 && g.entry["literals"] == nil
		if !wasThere && !takesNew {
			continue
		}
		if files, err = files.With(path, edited); err != nil || isLine {
			return files, err
		}
	}
	if remove {
		return files, nil
	}
	return g.layer.adding(files, g.path.Field("literals"), key+"="+quoted(value, ""))
}

// quoteOf returns the quote mark that kustomize takes off both ends of a literal, or "".
func quoteOf(value string) string {
	if len(value) >= 2 && value[0] == value[len(value)-1] && strings.Contains(`"'`, value[:1]) {
		return value[:1]
	}
	return ""
}

// quoted also gives a value that has quotes of its own a pair to lose.
func quoted(value, quote string) string {
	if quote == "" {
		quote = quoteOf(value)
	}
	return quote + value + quote
}

// withVariable returns an env file with a variable set or removed, and all else as it is.
func withVariable(data []byte, key, value string, remove bool) (edited []byte, wasThere bool) {
	const blank = "\ufeff \t"
	lines := slices.Collect(strings.Lines(string(data)))
	for i, line := range lines {
		body := strings.TrimRight(line, "\r\n")
		bare := strings.TrimLeft(body, blank)
		if name, _, _ := strings.Cut(bare, "="); name != key {
			continue
		}
		lines[i], wasThere = body[:len(body)-len(bare)]+key+"="+value+line[len(body):], true
		if remove {
			lines[i] = ""
		}
	}
	edited = append([]byte{}, strings.Join(lines, "")...)
	if wasThere || remove {
		return edited, wasThere
	}
	ending := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		ending = "\r\n"
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		return append(edited, ending+key+"="+value...), false
	}
	return append(edited, key+"="+value+ending...), false
}
