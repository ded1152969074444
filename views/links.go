package views

import "github.com/kamend/kamend/kubeops/breakage"

// Links returns the table of linked objects. A namespace is shown if it is not home.
func Links(links []breakage.Link, home string) Grid {
	g := newGrid("", "OBJECT", "HOW")
	for _, l := range links {
		name, how := Text(Plain, l.Ref.String()), Text(Muted, l.How)
		if l.Ref.Namespace != "" && l.Ref.Namespace != home {
			name = name.Add(Muted, " in "+l.Ref.Namespace)
		}
		if l.Fault != "" {
			how = Join(Notice(Bad, l.Fault+"  "), how)
		}
		g = append(g, []Line{Text(Accent, string(l.Relation)), name, how})
	}
	return g
}
