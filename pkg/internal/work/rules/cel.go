package rules

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/utils/lru"
)

const (
	expressionCost = 1_000_000
	manifestCost   = 10_000_000
	cachedPrograms = 256
)

// manifestTime is for what cost does not capture. It is long, so that a busy node does not reach it.
var manifestTime = 10 * time.Second

var errInternal = errors.New("internal error")

// compiler is built on first use: most clusters have no CEL rule, and should not pay for one.
var compiler = sync.OnceValues(newCompiler)

type programs struct {
	rule, message *cel.Env
	cache         *lru.Cache
}

type source struct {
	text      string
	isMessage bool
}

type compiled struct {
	program cel.Program
	err     error
}

func newCompiler() (*programs, error) {
	env, err := cel.NewEnv(
		cel.Variable("object", cel.DynType), cel.OptionalTypes(), ext.Strings(),
		library.Lists(), library.Regex(), library.URLs(), library.Quantity(), library.IP(), library.CIDR(), library.Format(), library.SemverLib(),
		cel.Function("hasConditions", cel.Overload("status_has_conditions", []*cel.Type{cel.DynType}, cel.BoolType, cel.UnaryBinding(hasConditions))),
	)
	if err == nil {
		env, err = env.Extend(operandChecks()...)
	}
	if err != nil {
		return nil, err
	}
	p := &programs{cache: lru.New(cachedPrograms)}
	if p.rule, err = boundResults(env); err != nil {
		return nil, err
	}
	p.message, err = p.rule.Extend(cel.Variable("result", cel.BoolType))
	return p, err
}

func hasConditions(value ref.Val) ref.Val {
	status, _ := value.Value().(map[string]any)
	conditions, _ := status["conditions"].([]any)
	return types.Bool(len(conditions) > 0)
}

func (p *programs) get(s source) (cel.Program, error) {
	if hit, ok := p.cache.Get(s); ok {
		return hit.(compiled).program, hit.(compiled).err
	}
	env := p.rule
	if s.isMessage {
		env = p.message
	}
	program, err := compile(env, s.text)
	p.cache.Add(s, compiled{program, err})
	return program, err
}

func compile(env *cel.Env, text string) (cel.Program, error) {
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first, _, _ := strings.Cut(issues.String(), "\n")
		return nil, errors.New(first)
	}
	program, err := env.Program(ast, cel.CostLimit(expressionCost), cel.CostTracking(&library.CostEstimator{}),
		cel.CustomDecoratorV2(metered), cel.InterruptCheckFrequency(100))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errInternal, err)
	}
	return program, nil
}

// evaluation holds what is left for one manifest's rules to spend.
type evaluation struct {
	budget uint64
	time   time.Duration
}

func (e *evaluation) run(ctx context.Context, s source, variables map[string]any) (ref.Val, error) {
	errBudget := errors.New("CEL evaluation budget exceeded: the manifest's rules are too costly together")
	if e.budget == 0 || e.time <= 0 {
		return nil, errBudget
	}
	p, err := compiler()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errInternal, err)
	}
	ctx, cancel := context.WithTimeout(ctx, e.time)
	defer cancel()
	defer func(began time.Time) { e.time -= time.Since(began) }(time.Now())
	program, err := p.get(s)
	if err != nil {
		return nil, err
	}
	variables[meterVariable] = &meter{}
	value, details, err := program.ContextEval(ctx, variables)
	if cost := details.ActualCost(); cost != nil {
		e.budget -= min(*cost, e.budget)
		if e.budget == 0 {
			return nil, errBudget
		}
	}
	return value, err
}
