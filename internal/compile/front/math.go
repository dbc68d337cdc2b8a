package front

import (
	"go/ast"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/ir"
)

// mathOps are the functions of package math that are one instruction each.
var mathOps = map[string]ir.Op{
	"Abs": ir.Abs, "Sqrt": ir.Sqrt, "Floor": ir.Floor, "Ceil": ir.Ceil, "Trunc": ir.Trunc, "RoundToEven": ir.RoundToEven,
	"Min": ir.MathMin, "Max": ir.MathMax, "FMA": ir.FMA,
	"Exp": ir.Exp, "Log": ir.Log, "Pow": ir.Pow, "Sin": ir.Sin, "Cos": ir.Cos, "Tanh": ir.Tanh,
}

// rewritings tell how to do without some functions that do not compile.
var rewritings = map[string]string{
	"Hypot": "math.Sqrt(x*x + y*y)", "Sincos": "math.Sin(x), math.Cos(x)", "Tan": "math.Sin(x) / math.Cos(x)",
	"Log2": "math.Log(x) / math.Ln2", "Log10": "math.Log(x) / math.Ln10", "Log1p": "math.Log(1 + x)",
	"Exp2": "math.Pow(2, x)", "Expm1": "math.Exp(x) - 1", "Cbrt": "math.Pow(x, 1.0/3)", "Mod": "x - y*math.Trunc(x/y)",
	"Sinh": "(math.Exp(x) - math.Exp(-x)) / 2", "Cosh": "(math.Exp(x) + math.Exp(-x)) / 2", "Dim": "max(x-y, 0)",
	"Modf": "math.Trunc(x), x - math.Trunc(x)",
}

// mathCall translates a call of a function of math or math/bits, all of which are pure.
func (t *translator) mathCall(f *function, _ *ast.CallExpr, values []value) value {
	args := make([]*ir.Instr, len(values))
	for i, v := range values {
		args[i] = t.instr(v, f.object.Signature().Params().At(i).Type())
	}
	name := f.object.Name()
	if pathOf(f.object) == "math" {
		if result := t.mathInstr(name, args); result != nil {
			return scalar{result}
		}
	}
	if slices.ContainsFunc(args, func(arg *ir.Instr) bool { return !t.invariant(arg) }) {
		advice := "write it in this package, or fill a table before the loop"
		if rewritings[name] != "" {
			advice = "if its accuracy will do, write " + rewritings[name]
		}
		t.refuse("%s.%s compiles only for arguments that the loop does not change; %s", f.object.Pkg().Name(), name, advice)
	}
	return t.callInGo(f.object, args)
}

// callInGo makes a parameter of each result of a call.
func (t *translator) callInGo(f *types.Func, args []*ir.Instr) value {
	terms := make([]*term, len(args))
	for i, arg := range args {
		terms[i] = t.as(t.termOf(arg), f.Signature().Params().At(i).Type().(*types.Basic))
	}
	call := "${" + pathOf(f) + "}." + f.Name() + "(" + placeholders(len(args)) + ")"
	results := make(compound, f.Signature().Results().Len())
	for i := range results {
		result := term{format: call, basic: f.Signature().Results().At(i).Type().(*types.Basic)}
		result.risky = pathOf(f) != "math" && (strings.HasPrefix(f.Name(), "Div") || strings.HasPrefix(f.Name(), "Rem"))
		if len(results) > 1 {
			left := slices.Repeat([]string{"_"}, len(results))
			left[i] = t.resultName()
			result.format = "func() (" + left[i] + " $" + result.basic.Name() + ") { " + strings.Join(left, ", ") + " = " + call + "; return }()"
		}
		results[i] = scalar{t.param(t.intern(result, terms...))}
	}
	if len(results) == 1 {
		return results[0]
	}
	return results
}

// resultName returns a name that no argument of a call uses.
func (t *translator) resultName() string {
	name := "v0"
	for t.isTaken(name) {
		name += "0"
	}
	return name
}

// mathInstr returns the result of a function of package math, or nil if instructions cannot compute that.
func (t *translator) mathInstr(name string, args []*ir.Instr) *ir.Instr {
	b := &t.b
	if op, ok := mathOps[name]; ok {
		return b.Do(op, args...)
	}
	float := func(x float64) *ir.Instr { return b.Const(ir.Float64, 1, math.Float64bits(x)) }
	switch name {
	case "Copysign":
		return b.Copysign(args[0], args[1])
	case "Round":
		whole := b.Do(ir.Trunc, args[0])
		roundsAway := b.Do(ir.Le, float(0.5), b.Do(ir.Abs, b.Do(ir.Sub, args[0], whole)))
		return b.Do(ir.Select, roundsAway, b.Do(ir.Add, whole, b.Copysign(float(1), args[0])), whole)
	case "IsNaN":
		return b.Do(ir.Ne, args[0], args[0])
	case "IsInf":
		above := b.Do(ir.And, b.Do(ir.Le, b.Int(0), args[1]), b.Do(ir.Eq, args[0], float(math.Inf(1))))
		below := b.Do(ir.And, b.Do(ir.Le, args[1], b.Int(0)), b.Do(ir.Eq, args[0], float(math.Inf(-1))))
		return b.Do(ir.Or, above, below)
	case "Inf":
		return b.Do(ir.Select, b.Do(ir.Le, b.Int(0), args[0]), float(math.Inf(1)), float(math.Inf(-1)))
	case "NaN":
		return float(math.NaN())
	case "Signbit":
		return b.Do(ir.Lt, b.Bitcast(ir.Int64, args[0]), b.Int(0))
	case "Float64bits":
		return b.Bitcast(ir.Uint64, args[0])
	case "Float32bits":
		return b.Bitcast(ir.Uint32, args[0])
	case "Float64frombits":
		return b.Bitcast(ir.Float64, args[0])
	case "Float32frombits":
		return b.Bitcast(ir.Float32, args[0])
	}
	return nil
}
