package task

import "sync"

// Locks is a set of mutexes that exist only while they are held. The zero value is ready.
type Locks[K comparable] struct {
	mu   sync.Mutex
	held map[K]chan struct{}
}

// Lock takes the mutex for key.
func (l *Locks[K]) Lock(key K) (unlock func()) {
	l.mu.Lock()
	for l.held[key] != nil {
		released := l.held[key]
		l.mu.Unlock()
		<-released
		l.mu.Lock()
	}
	if l.held == nil {
		l.held = map[K]chan struct{}{}
	}
	released := make(chan struct{})
	l.held[key] = released
	l.mu.Unlock()
	return func() {
		l.mu.Lock()
		delete(l.held, key)
		l.mu.Unlock()
		close(released)
	}
}
