package change

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// PatchOp is one operation of a JSON patch (RFC 6902).
type PatchOp struct {
	Op   string `json:"op"`
	Path string `json:"path"`
	// Value is nil in a removal, and points to nil for a null.
	Value *any `json:"value,omitempty"`
}

const (
	// maxPatchOps is the most operations that the API server takes in one patch.
	maxPatchOps = 10000
	// maxTestBytes keeps the old values from doubling the size of a large patch.
	maxTestBytes = 256 << 10
)

// Patch returns the JSON patch from live to desired. Of the patch types, only
// this one is exact for twin keys and nulls.
//
// It first tests the uid, and each value and list key that it touches, so it
// fails on an overlap and holds up when other fields are busy. With pinned set,
// or where tests are large or unsure, it fails on any new resourceVersion instead.
func Patch(live, desired object.Object, s *schema.Schema, pinned bool) []PatchOp {
	var p patcher
	p.maps("", live, desired, s)
	if len(p.tests)+len(p.edits)+2 > maxPatchOps {
		p, pinned = patcher{}, true
		for _, k := range changedKeys(live, desired) {
			p.whole("/"+escape(k), field(live, k), field(desired, k))
		}
	}
	// An aggregated API may keep neither a uid nor a resourceVersion.
	var sameObject []PatchOp
	if uid := object.UID(live); uid != "" {
		sameObject = []PatchOp{op("test", "/metadata/uid", uid)}
	}
	// The server's test fails on, or cannot tell from absence, a null in a value.
	if version := object.Version(live); version != "" && (pinned || p.testsNull || p.testBytes > maxTestBytes) {
		return slices.Concat(sameObject, p.edits, []PatchOp{op("replace", "/metadata/resourceVersion", version)})
	}
	return slices.Concat(sameObject, p.tests, p.edits)
}

// PortablePatch is Patch for another copy of the object, such as its manifest.
// It tests only the keys of the list items that it names by position.
func PortablePatch(live, desired object.Object, s *schema.Schema) []PatchOp {
	var p patcher
	p.maps("", live, desired, s)
	return append(p.keyTests, p.edits...)
}

type patcher struct {
	tests, edits []PatchOp
	keyTests     []PatchOp
	testsNull    bool
	testBytes    int
}

func op(name, path string, v any) PatchOp { return PatchOp{name, path, &v} }

var escape = strings.NewReplacer("~", "~0", "/", "~1").Replace

// test of an absent value is a test for null, which the server takes as "absent".
func (p *patcher) test(path string, v Value) {
	p.tests = append(p.tests, op("test", path, v.Content))
	p.testBytes += len(content(v.Content))
	p.testsNull = p.testsNull || v.Present && holdsNull(v.Content)
}

func (p *patcher) whole(path string, a, b Value) {
	p.test(path, a)
	switch {
	case !b.Present:
		p.edits = append(p.edits, PatchOp{Op: "remove", Path: path})
	case !a.Present:
		p.edits = append(p.edits, op("add", path, b.Content))
	default:
		p.edits = append(p.edits, op("replace", path, b.Content))
	}
}

func (p *patcher) values(path string, a, b Value, s *schema.Schema) {
	if am, bm, ok := both[object.Object](a.Content, b.Content); ok {
		p.maps(path, am, bm, s)
	} else if al, bl, ok := both[[]any](a.Content, b.Content); !ok || !p.items(path, al, bl, s) {
		p.whole(path, a, b)
	}
}

func (p *patcher) maps(path string, a, b object.Object, s *schema.Schema) {
	for _, k := range changedKeys(a, b) {
		p.values(path+"/"+escape(k), field(a, k), field(b, k), s.Field(k))
	}
}

// items patches a list item by item, if each keeps its place and has a key
// that can be tested. Any other list is tested and replaced whole.
func (p *patcher) items(path string, a, b []any, s *schema.Schema) bool {
	keys := uniqueKeys(a, s)
	if len(a) != len(b) || slices.ContainsFunc(keys, func(k []object.Key) bool { return k == nil }) ||
		!slices.EqualFunc(keys, uniqueKeys(b, s), slices.Equal) {
		return false
	}
	for i := range a {
		if object.Equal(a[i], b[i]) {
			continue
		}
		at := path + "/" + strconv.Itoa(i)
		for _, name := range s.ListKeys {
			p.test(at+"/"+escape(name), field(keyFields(a[i], s), name))
			if name == s.ListKeys[0] {
				p.keyTests = append(p.keyTests, p.tests[len(p.tests)-1])
			}
		}
		p.values(at, Value{a[i], true}, Value{b[i], true}, s.Item())
	}
	return true
}

func holdsNull(v any) bool {
	if m, ok := v.(object.Object); ok {
		for _, inner := range m {
			if holdsNull(inner) {
				return true
			}
		}
	}
	list, _ := v.([]any)
	return v == nil || slices.ContainsFunc(list, holdsNull)
}
