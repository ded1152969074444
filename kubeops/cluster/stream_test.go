package cluster

import (
	"strings"
	"testing"
)

// StreamPages is Stream with a page size.
var StreamPages = (*Client).stream

func TestReadItems(t *testing.T) {
	const page = `{"kind":"List","items":[{"a":"]"},{"items":[]}],"metadata":{"continue":"on"}}`
	read := func(body string) (items string, next string, err error) {
		next, err = readItems(strings.NewReader(body), func(item []byte) error { items += string(item); return nil })
		return items, next, err
	}
	if items, next, err := read(page); items != `{"a":"]"}{"items":[]}` || next != "on" || err != nil {
		t.Errorf("got %s, %q, %v", items, next, err)
	}
	for _, empty := range []string{`{"items":null}`, `{"kind":"ValidatingAdmissionPolicyList","metadata":{}}`} {
		if items, _, err := read(empty); items != "" || err != nil {
			t.Errorf("%s: %s, %v", empty, items, err)
		}
	}
	faulty := []string{"<html>", "[]", `{"kind":"Status"}`, `{"items":{}}`}
	for n := range len(page) {
		faulty = append(faulty, page[:n])
	}
	for _, body := range faulty {
		if _, _, err := read(body); err == nil {
			t.Errorf("%q passes for a whole list", body)
		}
	}
}
