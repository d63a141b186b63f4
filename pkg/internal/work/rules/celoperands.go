package rules

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// A few functions can build far more than their operands in one call, before the meter sees it:
// s.replace("", s) squares the length of s. This file checks their operands.

const (
	// largestPattern is in instructions, with repetitions written out.
	largestPattern = 20_000
	// longestQuantity and longestExponent are in digits.
	longestQuantity, longestExponent = 1000, 4
)

// boundResults guards the functions whose result can be foreseen from all their operands together.
func boundResults(env *cel.Env) (*cel.Env, error) {
	var options []cel.EnvOption
	for name, estimate := range map[string]func([]ref.Val) int{"replace": replacedSize, "join": joinedSize, "format": joinedSize} {
		function := env.Functions()[name]
		bindings, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range function.OverloadDecls() {
			original := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })]
			guarded := func(args ...ref.Val) ref.Val {
				switch {
				case estimate(args) > longestString:
					return types.NewErr("the result of %s would be longer than %d bytes", name, longestString)
				case original.Unary != nil:
					return original.Unary(args[0])
				case original.Binary != nil:
					return original.Binary(args[0], args[1])
				default:
					return original.Function(args...)
				}
			}
			options = append(options, cel.Function(name,
				cel.MemberOverload(overload.ID(), overload.ArgTypes(), overload.ResultType(), cel.FunctionBinding(guarded))))
		}
	}
	return env.Extend(options...)
}

func replacedSize(args []ref.Val) int {
	text, _ := args[0].(types.String)
	old, _ := args[1].(types.String)
	replacement, _ := args[2].(types.String)
	return len(text) + strings.Count(string(text), string(old))*(len(replacement)-len(old))
}

// joinedSize serves list.join(separator) and text.format(list).
func joinedSize(args []ref.Val) int {
	size := 0
	if list, ok := args[0].(traits.Lister); ok && len(args) > 1 {
		separator, _ := args[1].(types.String)
		count, _ := list.Size().(types.Int)
		size = int(count) * len(separator)
	}
	for _, arg := range args {
		size = addSize(size, arg)
	}
	return size
}

// operandChecks have an operand pass through a function of ours, since not every library function can be replaced.
func operandChecks() []cel.EnvOption {
	const pattern, quantity, count = "@pattern", "@quantity", "@count"
	check := func(name string, t *cel.Type, binding functions.UnaryOp) cel.EnvOption {
		return cel.Function(name, cel.Overload(name, []*cel.Type{t}, t, cel.UnaryBinding(binding)))
	}
	return []cel.EnvOption{
		check(pattern, cel.StringType, checkPattern), check(quantity, cel.StringType, checkQuantity), check(count, cel.IntType, boundCount),
		cel.Macros(
			cel.GlobalMacro("matches", 2, through("matches", "", pattern)), cel.ReceiverMacro("matches", 1, through("matches", pattern)),
			cel.ReceiverMacro("find", 1, through("find", pattern)),
			cel.ReceiverMacro("findAll", 1, through("findAll", pattern, count)), cel.ReceiverMacro("findAll", 2, through("findAll", pattern, count)),
			cel.ReceiverMacro("split", 1, through("split", "", count)), cel.ReceiverMacro("split", 2, through("split", "", count)),
			cel.GlobalMacro("quantity", 1, through("quantity", quantity)), cel.GlobalMacro("isQuantity", 1, through("isQuantity", quantity)),
		),
	}
}

// through gives each argument of a call to its check, if it has one. An argument that is left out is a count, and means all.
func through(function string, checks ...string) cel.MacroFactory {
	return func(h cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		args = slices.Clone(args)
		for i, check := range checks {
			if i == len(args) {
				args = append(args, h.NewLiteral(types.Int(-1)))
			}
			if check != "" {
				args[i] = h.NewCall(check, args[i])
			}
		}
		if target == nil {
			return h.NewCall(function, args...), nil
		}
		return h.NewMemberCall(function, target, args...), nil
	}
}

// boundCount allows just enough elements for the meter to refuse them.
func boundCount(value ref.Val) ref.Val {
	const most = expressionBytes/elementBytes + 1
	if count, ok := value.(types.Int); ok && (count < 0 || count > most) {
		return types.Int(most)
	}
	return value
}

func checkPattern(value ref.Val) ref.Val {
	text, _ := value.(types.String)
	size := len(text)
	if size <= largestPattern {
		// The function itself reports one that does not parse.
		if parsed, err := syntax.Parse(string(text), syntax.Perl); err == nil {
			size = instructions(parsed)
		}
	}
	if size > largestPattern {
		return types.NewErr("the regular expression is longer than %d characters, with its repetitions written out", largestPattern)
	}
	return value
}

func instructions(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += instructions(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(1, re.Min, re.Max)
	}
	return size
}

// checkQuantity refuses what arithmetic would write out digit by digit, such as 1e999999999.
func checkQuantity(value ref.Val) ref.Val {
	text, _ := value.(types.String)
	exponent := ""
	if i := strings.LastIndexAny(string(text), "eE"); i >= 0 {
		exponent = strings.TrimLeft(string(text[i+1:]), "+-0")
	}
	if _, err := strconv.ParseUint(exponent, 10, 64); len(text) > longestQuantity || err == nil && len(exponent) > longestExponent {
		return types.NewErr("the quantity has more than %d digits, or its exponent more than %d", longestQuantity, longestExponent)
	}
	return value
}
