package object

import "testing"

func TestPathSpelling(t *testing.T) {
	for typed, want := range map[string]string{
		"spec.replicas":                        "spec.replicas",
		".spec.replicas":                       "spec.replicas",
		"spec.containers[name=web].args[0]":    "spec.containers[name=web].args[0]",
		`.spec.containers[name="web"].image`:   "spec.containers[name=web].image",
		`spec.ports[port=53,protocol="UDP"]`:   "spec.ports[port=53,protocol=UDP]",
		`metadata.labels["a.b/c"]`:             `metadata.labels["a.b/c"]`,
		"data[app.ini]":                        `data["app.ini"]`,
		`data["0"]`:                            "data.0",
		`spec.items[id="a,b]"].x`:              `spec.items[id="a,b]"].x`,
		`spec.mounts[mountPath=/etc/a.d].name`: `spec.mounts[mountPath=/etc/a.d].name`,
		`data["\x1b"]`:                         `data["\x1b"]`,
	} {
		p, err := ParsePath(typed)
		if err != nil || p.String() != want {
			t.Errorf("ParsePath(%s) = %s, %v; want %s", typed, p, err, want)
		}
	}
	for _, typed := range []string{"spec..a", "spec[", "spec[name=a", "spec.", `spec["a"`} {
		if p, err := ParsePath(typed); err == nil {
			t.Errorf("ParsePath(%s) = %s, want an error", typed, p)
		}
	}
}

func TestGetFindsItemsByKey(t *testing.T) {
	o := Object{"ports": []any{
		Object{"port": int64(53), "protocol": "UDP", "name": "udp"},
		Object{"port": int64(53), "name": "tcp"},
	}}
	for typed, want := range map[string]any{
		"ports[port=53,protocol=UDP].name": "udp",
		"ports[port=53,protocol=TCP].name": "tcp",
		"ports[1].name":                    "tcp",
		"ports[2].name":                    nil,
		"ports[port=54].name":              nil,
	} {
		p, _ := ParsePath(typed)
		if got, _ := p.Get(o); got != want {
			t.Errorf("%s = %v, want %v", typed, got, want)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b any
		want bool
	}{
		{int64(1), 1.0, true},
		{int64(9007199254740993), 9007199254740992.0, false},
		{Object{"a": nil}, Object{}, false},
		{"1", int64(1), false},
		{"a", Object{}, false},
		{[]any{Object{"a": 2.0}}, []any{Object{"a": int64(2)}}, true},
	} {
		if got := Equal(c.a, c.b); got != c.want {
			t.Errorf("Equal(%v, %v) = %v", c.a, c.b, got)
		}
	}
}

func TestWithAndWithoutLeaveTheirArgumentAlone(t *testing.T) {
	o := Object{"a": Object{"b": Object{"c": true}, "d": true}}
	before := Copy(o)
	if got, want := Without(o, "a", "b", "c"), (Object{"a": Object{"d": true}}); !Equal(got, want) {
		t.Errorf("Without = %v", got)
	}
	if got := With(o, "x", "a", "b", "c"); String(got, "a", "b", "c") != "x" {
		t.Errorf("With = %v", got)
	}
	if !Equal(o, before) {
		t.Errorf("the argument became %v", o)
	}
}
