package chart

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kamend/kamend/kubeops/object"
)

// mention is a value that a template names. It need not have a default.
type mention struct {
	keys []string
	// shape is how the template seems to use it.
	shape shape
	// choices are the texts that it is compared with.
	choices []string
}

// mentions returns those of the chart and its subcharts, by path.
func (c chart) mentions() map[string]mention {
	found := map[string]mention{}
	for _, p := range c.parts(part{}) {
		r := reader{under: p.keys, found: found}
		for _, d := range c.metadata(p.folder).Dependencies {
			if condition, _, _ := strings.Cut(d.Condition, ","); condition != "" {
				r.note(strings.Split("Values."+condition, "."), scalar)
			}
		}
		for name, data := range c.files {
			if strings.HasPrefix(name, p.folder+"templates/") {
				r.file(string(data))
			}
		}
	}
	return found
}

// reader follows the dot and the variables through a template. A chain is the names that
// lead to a thing, and those after "Values" are the keys of a value.
type reader struct {
	under     []string
	found     map[string]mention
	variables map[string][]string
}

func (r reader) file(text string) {
	tree, trees := parse.New("file"), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	_, _ = tree.Parse(text, "", "", trees) // helm says what is wrong with it
	for t := range maps.Values(trees) {
		r.variables = map[string][]string{}
		r.walk(t.Root, nil)
	}
}

func (r reader) walk(list *parse.ListNode, dot []string) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			chain := r.chain(n.Pipe, dot)
			for _, v := range n.Pipe.Decl {
				r.variables[v.Ident[0]] = chain
			}
		case *parse.TemplateNode:
			r.chain(n.Pipe, dot)
		case *parse.IfNode:
			r.chain(n.Pipe, dot)
			r.walk(n.List, dot)
			r.walk(n.ElseList, dot)
		case *parse.WithNode:
			r.walk(n.List, r.chain(n.Pipe, dot))
			r.walk(n.ElseList, dot)
		case *parse.RangeNode:
			used := items
			if len(n.Pipe.Decl) == 2 {
				used = entries
			}
			r.note(r.chain(n.Pipe, dot), used)
			r.walk(n.List, nil)
			r.walk(n.ElseList, dot)
		}
	}
}

// chain notes the values that an expression names, and returns the one that it likely yields.
func (r reader) chain(node parse.Node, dot []string) (chain []string) {
	switch n := node.(type) {
	case *parse.DotNode:
		chain = dot
	case *parse.FieldNode:
		chain = slices.Concat(dot, n.Ident)
	case *parse.VariableNode:
		chain = slices.Concat(r.variables[n.Ident[0]], n.Ident[1:])
	case *parse.ChainNode:
		chain = slices.Concat(r.chain(n.Node, dot), n.Field)
	case *parse.PipeNode:
		for i := 0; n != nil && i < len(n.Cmds); i++ {
			if yielded := r.chain(n.Cmds[i], dot); chain == nil {
				chain = yielded
			}
		}
	case *parse.CommandNode:
		var texts []string
		for _, arg := range n.Args {
			if s, isText := arg.(*parse.StringNode); isText {
				texts = append(texts, s.Text)
			} else if yielded := r.chain(arg, dot); yielded != nil {
				chain = yielded
			}
		}
		switch n.Args[0].String() {
		case "index", "get":
			chain = slices.Concat(chain, texts)
		case "eq", "ne":
			r.note(chain, scalar, texts...)
		}
	}
	r.note(chain, scalar)
	return chain
}

func (r reader) note(chain []string, used shape, choices ...string) {
	i := slices.Index(chain, "Values")
	if i < 0 || i == len(chain)-1 {
		return
	}
	keys := chain[i+1:]
	all := [][]string{slices.Concat(r.under, keys)}
	if keys[0] == "global" {
		all = append(all, keys)
	}
	for _, keys := range all {
		name := object.Fields(keys...).String()
		r.found[name] = mention{keys, max(used, r.found[name].shape), append(r.found[name].choices, choices...)}
	}
}
