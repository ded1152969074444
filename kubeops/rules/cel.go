package rules

import (
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"

	"github.com/kamend/kamend/kubeops/schema"
)

// The API server's own limits, for one rule and for one object.
const (
	ruleCostLimit   = 1_000_000
	objectCostLimit = 10_000_000
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(quantityFunctions(),
		cel.Variable("self", cel.DynType), cel.Variable("oldSelf", cel.DynType),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true),
		ext.Strings(ext.StringsVersion(2)), ext.Sets(), ext.TwoVarComprehensions(),
	)...)
})

// evaluator runs the expressions of one object within one budget.
type evaluator struct {
	// programs holds nil for an expression that does not compile.
	programs map[string]cel.Program
	spent    uint64
}

func newEvaluator() *evaluator { return &evaluator{programs: map[string]cel.Program{}} }

// fails reports whether r is known to be false. A rule that needs a function
// that only the server has, or costs too much, is left to the dry run.
func (e *evaluator) fails(r schema.Rule, old, now any, s *schema.Schema) bool {
	return e.eval(r.Rule, r, old, now, s) == types.False
}

// message returns the value of r's messageExpression, or "".
func (e *evaluator) message(r schema.Rule, old, now any, s *schema.Schema) string {
	message, _ := e.eval(r.MessageExpression, r, old, now, s).(types.String)
	return strings.TrimSpace(string(message))
}

func (e *evaluator) eval(expr string, r schema.Rule, old, now any, s *schema.Schema) ref.Val {
	if expr == "" || e.spent > objectCostLimit {
		return nil
	}
	program, ok := e.programs[expr]
	if !ok {
		program = compile(expr)
		e.programs[expr] = program
	}
	if program == nil {
		return nil
	}
	oldSelf := celValue(old, s)
	switch {
	case r.OptionalOldSelf && old == nil:
		oldSelf = types.OptionalNone
	case r.OptionalOldSelf:
		oldSelf = types.OptionalOf(oldSelf)
	}
	result, details, err := program.Eval(map[string]any{"self": celValue(now, s), "oldSelf": oldSelf})
	if cost := details.ActualCost(); cost != nil {
		e.spent += *cost
	}
	if err != nil {
		return nil
	}
	return result
}

func compile(expr string) cel.Program {
	env, err := environment()
	if err != nil {
		return nil
	}
	ast, issues := env.Compile(expr)
	if issues.Err() != nil {
		return nil
	}
	program, err := env.Program(ast, cel.CostLimit(ruleCostLimit))
	if err != nil {
		return nil
	}
	return program
}
