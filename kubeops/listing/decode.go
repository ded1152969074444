package listing

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kamend/kamend/kubeops/text"
)

// errNoNames says that a table without its objects does not name its rows.
var errNoNames = errors.New("the server's table has no column of names")

type wireObject struct {
	Metadata struct {
		Name              string    `json:"name"`
		Namespace         string    `json:"namespace"`
		ResourceVersion   string    `json:"resourceVersion"`
		CreationTimestamp time.Time `json:"creationTimestamp"`
		DeletionTimestamp string    `json:"deletionTimestamp"`
	} `json:"metadata"`
}

type wireRow struct {
	Cells  []any      `json:"cells"`
	Object wireObject `json:"object"`
	// content is all of the object, if its rollout may be asked for.
	content json.RawMessage
}

// wholeRow is a row with its object unread. That costs a second pass, which long lists are spared.
type wholeRow struct {
	Cells  []any           `json:"cells"`
	Object json.RawMessage `json:"object"`
}

func (w wholeRow) read() wireRow {
	row := wireRow{Cells: w.Cells, content: w.Object}
	_ = json.Unmarshal(w.Object, &row.Object) // a bare row has none
	return row
}

// plainColumns are for a server that answers with objects instead of a table.
var plainColumns = []metav1.TableColumnDefinition{{Name: "Name", Format: "name"}, {Name: "Age"}}

func (o wireObject) row() wireRow {
	age := "<unknown>"
	if created := o.Metadata.CreationTimestamp; !created.IsZero() {
		age = duration.HumanDuration(time.Since(created))
	}
	return wireRow{Cells: []any{o.Metadata.Name, age}, Object: o}
}

// layout turns the rows of one table into Rows.
type layout struct {
	// namespace is that of every row, unless across is set and each has its own.
	namespace string
	across    bool
	columns   []Column
	name      int // the server's column of names, or -1

	// noted adds a column of notes, and rollout is set for a kind that rolls out.
	noted   bool
	rollout func(json.RawMessage) progress
	stalls  stalls
	// watching is set once rows come as they change.
	watching bool
}

func (l *layout) define(definitions []metav1.TableColumnDefinition) {
	if l.columns != nil || len(definitions) == 0 {
		return
	}
	if l.across {
		l.columns = []Column{{Name: "Namespace", Identifies: true}}
	}
	l.name = slices.IndexFunc(definitions, func(d metav1.TableColumnDefinition) bool { return d.Format == "name" })
	for i, d := range definitions {
		c := Column{Name: text.Safe(d.Name), Wide: d.Priority > 0, Identifies: i == l.name}
		if d.Type == "date" || slices.Contains([]string{"Age", "Last Seen", "First Seen", "Last Schedule"}, d.Name) {
			c.age, c.Width = true, len("9m59s")
		}
		l.columns = append(l.columns, c)
	}
	if l.noted {
		l.columns = slices.Insert(l.columns, l.noteColumn(), Column{Name: "Note", notes: true})
	}
}

func (l *layout) row(w wireRow) (*Row, error) {
	key := Key{l.namespace, w.Object.Metadata.Name}
	cells := make([]string, 0, len(l.columns))
	if l.across {
		key.Namespace = w.Object.Metadata.Namespace
		cells = append(cells, text.Safe(key.Namespace))
	}
	if key.Name == "" && l.name >= 0 && l.name < len(w.Cells) {
		key.Name, _ = w.Cells[l.name].(string)
	}
	if key.Name == "" || l.columns == nil {
		return nil, errNoNames
	}
	for _, cell := range w.Cells {
		cells = append(cells, cellText(cell))
	}
	for len(cells) < len(l.columns) {
		cells = append(cells, "")
	}
	if l.noted {
		cells = slices.Insert(cells, l.noteColumn(), string(l.note(key, w)))
	}
	return newRow(key, cells[:len(l.columns)], l.columns, time.Now()), nil
}

func cellText(cell any) string {
	const most = 1024 // bytes; more than a screen is wide
	s, ok := cell.(string)
	if cell == nil {
		return "<none>"
	} else if !ok {
		s = fmt.Sprint(cell)
	}
	return text.Safe(s[:min(len(s), most)])
}

// Read decodes a table as the server sends it for one namespace.
func Read(body io.Reader, namespace string) (Table, error) {
	l, t := layout{namespace: namespace}, Table{Complete: true}
	_, err := l.readPage(body, func(r *Row) { t.Rows = append(t.Rows, r) })
	t.Columns = l.columns
	return t, err
}

// readPage decodes a page a row at a time, so that its JSON is never held whole.
func (l *layout) readPage(body io.Reader, add func(*Row)) (meta metav1.ListMeta, err error) {
	d := json.NewDecoder(body)
	d.UseNumber()
	emit := func(w wireRow) error {
		r, err := l.row(w)
		if err == nil {
			add(r)
		}
		return err
	}
	if _, err := d.Token(); err != nil {
		return meta, err
	}
	for err == nil && d.More() {
		var field json.Token
		if field, err = d.Token(); err != nil {
			break
		}
		switch field {
		case "metadata":
			err = d.Decode(&meta)
		case "columnDefinitions":
			var definitions []metav1.TableColumnDefinition
			err = d.Decode(&definitions)
			l.define(definitions)
		case "rows":
			err = l.eachRow(d, emit)
		case "items":
			l.define(plainColumns)
			err = eachItem(d, func(o wireObject) error { return emit(o.row()) })
		default:
			err = d.Decode(new(json.RawMessage))
		}
	}
	if err == nil {
		_, err = d.Token() // the closing brace shows that nothing was cut off
	}
	return meta, err
}

func (l *layout) eachRow(d *json.Decoder, visit func(wireRow) error) error {
	if l.rollout == nil {
		return eachItem(d, visit)
	}
	return eachItem(d, func(w wholeRow) error { return visit(w.read()) })
}

func eachItem[T any](d *json.Decoder, visit func(T) error) error {
	if open, err := d.Token(); err != nil || open == nil {
		return err
	}
	for d.More() {
		var item T
		if err := d.Decode(&item); err != nil {
			return err
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}
