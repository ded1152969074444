package text

import "testing"

func TestText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Safe("plain 🚀 日本"), "plain 🚀 日本"},
		{Safe("\x1b[2J\a\r\n\t"), `\x1b[2J\a\r\n\t`},
		{Safe("a\u009bb\u202ec\xff\x7f"), `a\u009bb\u202ec\xff\x7f`},
		{SafeLines("a\x1b\n\tb\r\n"), "a\\x1b\n\tb\\r\n"},
		{Count(1, "Pod") + ", " + Count(0, "Pod"), "1 Pod, 0 Pods"},
		{List([]string{"a", "b", "c"}), "a, b and c"},
		{List([]string{"a", "b", "c", "d", "e"}), "a, b, c and 2 more"},
		{Shell("deployment/web"), "deployment/web"},
		{Shell("it's $(x)"), `'it'\''s $(x)'`},
		{Shell(""), "''"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
