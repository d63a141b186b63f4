// Package workstate keeps the work agent's state, to which several parts of the engine contribute.
package workstate

import (
	"context"
	"sync"
	"time"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Keeper holds the state, and stores it from a goroutine of its own.
type Keeper struct {
	ConfigMaps typed.ConfigMaps
	// Holder is the writer that the state names.
	Holder string

	changed task.Signal
	mu      sync.Mutex
	state   agentstate.Work
}

// Load starts from the last leader's state. One that is damaged counts as missing.
func (k *Keeper) Load(ctx context.Context) error {
	stored, err := agentstate.Load[agentstate.Work](ctx, k.ConfigMaps, names.WorkState)
	if stored != nil {
		k.Update(func(state *agentstate.Work) {
			stored.FailingWatches, stored.UnsupportedFlags = state.FailingWatches, state.UnsupportedFlags // Those were the last leader's.
			*state = *stored
		})
	}
	if agentstate.IsDamaged(err) {
		return nil
	}
	return err
}

// Get returns the state, which must not be changed through its pointers.
func (k *Keeper) Get() agentstate.Work {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.state
}

// Update changes the state, and does not block.
func (k *Keeper) Update(change func(*agentstate.Work)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	before := object.HashJSON(k.state)
	change(&k.state)
	if object.HashJSON(k.state) != before {
		k.changed.Fire()
	}
}

// Run stores the state at once, since it counts only under the name of the leader, and then after each change.
func (k *Keeper) Run(ctx context.Context) {
	task.Reconcile(ctx, &k.changed, "Cannot store the work agent's state", func(ctx context.Context) (time.Duration, error) {
		ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
		defer cancel()
		return task.Forever, agentstate.Save(ctx, k.ConfigMaps, names.WorkState, k.Holder, new(k.Get()))
	})
}
