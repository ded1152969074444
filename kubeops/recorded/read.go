package recorded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

const whatALineIs = "a recorded change is a line of -o json, with its \"object\" and its \"changes\""

// Read returns the changes in a file: JSON objects one after another, on one line
// or many, or in a list. Its errors are of type [*manifest.Error].
func Read(source manifest.Source) ([]Change, error) {
	data, err := manifest.Normalize(source.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	data = bytes.TrimRight(data, " \t\n")
	r := reader{name: source.Name, data: data, line: 1, decoder: json.NewDecoder(bytes.NewReader(data))}
	for r.decoder.More() {
		if err := r.readValue(); err != nil {
			return nil, err
		}
	}
	if start := r.nextValue(); start < len(data) {
		return nil, r.fault(start, fmt.Errorf("this %c closes nothing", data[start]))
	}
	if len(r.changes) == 0 {
		return nil, &manifest.Error{File: source.Name, Message: "there is nothing in it; " + whatALineIs}
	}
	return r.changes, nil
}

type reader struct {
	name    string
	data    []byte
	decoder *json.Decoder
	changes []Change
	// line is that of the byte at counted.
	line, counted int
}

// nextValue returns the offset of what the decoder reads next.
func (r *reader) nextValue() int {
	return len(r.data) - len(bytes.TrimLeft(r.data[r.decoder.InputOffset():], " \t\r\n,"))
}

// lineAt takes offsets in rising order.
func (r *reader) lineAt(offset int) int {
	r.line, r.counted = r.line+bytes.Count(r.data[r.counted:offset], []byte("\n")), offset
	return r.line
}

func (r *reader) fault(offset int, err error) error {
	return &manifest.Error{File: r.name, Line: r.lineAt(offset), Message: err.Error()}
}

func (r *reader) readValue() error {
	start := r.nextValue()
	if !bytes.HasPrefix(r.data[start:], []byte("[")) {
		return r.readChange()
	}
	_, err := r.decoder.Token()
	for err == nil && r.decoder.More() {
		if err := r.readChange(); err != nil {
			return err
		}
	}
	if end, _ := r.decoder.Token(); end != json.Delim(']') {
		return r.fault(r.nextValue(), errors.New("the list is not closed"))
	}
	return nil
}

func (r *reader) readChange() error {
	start := r.nextValue()
	var raw json.RawMessage
	if err := r.decoder.Decode(&raw); err != nil {
		return r.notJSON(start)
	}
	c, err := parse(raw)
	if err != nil {
		return r.fault(start, err)
	}
	c.Source = fmt.Sprintf("%sline %d of %s", c.Source, r.lineAt(start), r.name)
	r.changes = append(r.changes, c.Completed())
	return nil
}

// notJSON reads the value again by itself, since only then is the error's offset exact.
// It never quotes the text, which may be a Secret's.
func (r *reader) notJSON(start int) error {
	err := json.NewDecoder(bytes.NewReader(r.data[start:])).Decode(new(json.RawMessage))
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return r.fault(start, errors.New("the JSON that starts here is cut short"))
	case isSyntax && r.data[start] == '{':
		at := start + int(syntax.Offset) - 1
		if r.data[at] == '\n' {
			return r.fault(at, errors.New("a text is cut by a line break; was the line wrapped when it was copied?"))
		}
		if r.data[at] == '{' && r.data[at-1] == '\n' {
			return r.fault(start, errors.New("the JSON that starts here is cut short"))
		}
		return r.fault(at, fmt.Errorf("the JSON is broken at column %d", at-bytes.LastIndexByte(r.data[:at], '\n')))
	}
	return r.fault(start, errors.New("this is not JSON; "+whatALineIs))
}

type line struct {
	Object                          *object.Ref
	Changes                         []json.RawMessage
	ID, Subresource, Action, Result string
	FieldManager                    string
	Paused, Lifted                  json.RawMessage
	Time                            time.Time
	Origin                          struct{ Context string }
}

func parse(raw json.RawMessage) (Change, error) {
	var l line
	err := json.Unmarshal(raw, &l)
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case raw[0] != '{':
		return Change{}, errors.New("this is no JSON object; " + whatALineIs)
	case mistyped != nil:
		return Change{}, fmt.Errorf("%q cannot be a JSON %s", strings.ToLower(mistyped.Field), mistyped.Value)
	case err != nil:
		return Change{}, errors.New(`"time" is not like 2026-01-02T03:04:05Z`)
	}
	if err := l.check(); err != nil {
		return Change{}, err
	}
	c := Change{Object: *l.Object, Subresource: l.Subresource, Action: l.Action, Result: l.Result, Time: l.Time, ID: l.ID, FieldManager: l.FieldManager}
	// The changes stand without the pauses, so one that cannot be read is passed over.
	_, _ = json.Unmarshal(l.Paused, &c.Paused), json.Unmarshal(l.Lifted, &c.Lifted)
	if l.ID != "" && l.Origin.Context != "" {
		c.Source = fmt.Sprintf("push %s of context %s, on ", l.ID, l.Origin.Context)
	}
	for i, raw := range l.Changes {
		op, err := parseOp(raw)
		if err != nil {
			return Change{}, fmt.Errorf("change %d: %w", i+1, err)
		}
		c.Ops = append(c.Ops, op)
	}
	if misfit, ok := change.Consistent(c.Ops); !ok {
		return Change{}, fmt.Errorf("the change of %s is given twice, or does not fit the others", misfit)
	}
	return c, nil
}

func (l line) check() error {
	switch {
	case l.Object == nil:
		return errors.New(`"object" is missing; ` + whatALineIs)
	case l.Changes == nil:
		return errors.New(`"changes" is missing; ` + whatALineIs)
	case l.Object.APIVersion == "" || l.Object.Kind == "" || l.Object.Name == "":
		return errors.New(`"object" needs its apiVersion, kind and name`)
	case !slices.Contains([]string{"", "update", "create", "recreate", "delete", "release", "repair"}, l.Action):
		return fmt.Errorf("the action %q is not one that this kamend knows", l.Action)
	case !slices.Contains([]string{"", "scale", "status", "resize"}, l.Subresource):
		return fmt.Errorf("the subresource %q is not one that this kamend knows", l.Subresource)
	}
	_, err := schema.ParseGroupVersion(l.Object.APIVersion)
	if err != nil {
		return fmt.Errorf("the apiVersion %q is not like apps/v1", l.Object.APIVersion)
	}
	return nil
}

func parseOp(raw json.RawMessage) (op change.Op, err error) {
	err = json.Unmarshal(raw, &op)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case mistyped || err == nil && len(op.Path) == 0:
		return op, errors.New(`it is not like {"path": "spec.replicas", "from": 2, "to": 3}`)
	case err != nil:
		return op, err
	case op.Added && op.Removed:
		return op, fmt.Errorf(`%s has neither "from" nor "to"`, op.Path)
	case op.Path[0].Item:
		return op, fmt.Errorf("the path %s does not start with a field", op.Path)
	}
	return op, nil
}
