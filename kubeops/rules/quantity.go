package rules

import (
	"errors"
	"reflect"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kamend/kamend/kubeops/object"
)

var celQuantityType = cel.OpaqueType("kubernetes.Quantity")

// quantityFunctions are those of the server's that a rule needs to say that a
// size may only grow. Its own library would bring much of the server with it.
func quantityFunctions() []cel.EnvOption {
	parser := func(name string, result *cel.Type, f func(resource.Quantity, bool) ref.Val) cel.EnvOption {
		return cel.Function(name, cel.Overload(name, []*cel.Type{cel.StringType}, result,
			cel.UnaryBinding(func(v ref.Val) ref.Val { return f(object.Quantity(v.Value())) })))
	}
	comparer := func(name string, result *cel.Type, f func(order int) ref.Val) cel.EnvOption {
		return cel.Function(name, cel.MemberOverload(name, []*cel.Type{celQuantityType, celQuantityType}, result,
			cel.BinaryBinding(func(a, b ref.Val) ref.Val {
				x, okA := a.(celQuantity)
				y, okB := b.(celQuantity)
				if !okA || !okB {
					return types.NoSuchOverloadErr()
				}
				return f(x.Cmp(y.Quantity))
			})))
	}
	return []cel.EnvOption{
		parser("isQuantity", cel.BoolType, func(_ resource.Quantity, ok bool) ref.Val { return types.Bool(ok) }),
		parser("quantity", celQuantityType, func(q resource.Quantity, ok bool) ref.Val {
			if !ok {
				return types.NewErr("not a quantity")
			}
			return celQuantity{q}
		}),
		comparer("compareTo", cel.IntType, func(order int) ref.Val { return types.Int(order) }),
		comparer("isLessThan", cel.BoolType, func(order int) ref.Val { return types.Bool(order < 0) }),
		comparer("isGreaterThan", cel.BoolType, func(order int) ref.Val { return types.Bool(order > 0) }),
	}
}

type celQuantity struct{ resource.Quantity }

func (q celQuantity) Equal(other ref.Val) ref.Val {
	o, ok := other.(celQuantity)
	return types.Bool(ok && q.Cmp(o.Quantity) == 0)
}

func (q celQuantity) Value() any                   { return q.Quantity }
func (celQuantity) Type() ref.Type                 { return celQuantityType }
func (celQuantity) ConvertToType(ref.Type) ref.Val { return types.NoSuchOverloadErr() }
func (celQuantity) ConvertToNative(reflect.Type) (any, error) {
	return nil, errors.ErrUnsupported
}
