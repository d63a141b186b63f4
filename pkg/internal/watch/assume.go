package watch

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Assume shows the result of an update or a patch at once, without waiting for its event.
func (c *Cache[V]) Assume(object metav1.Object) { c.assume(object, false) }

// AssumeCreated is Assume for the result of a create.
func (c *Cache[V]) AssumeCreated(object metav1.Object) { c.assume(object, true) }

func (c *Cache[V]) assume(object metav1.Object, created bool) {
	c.writing.Lock()
	defer c.writing.Unlock()
	// An object that is unknown after an update has been deleted since.
	old, known := c.entry(keyOf(object))
	if !known && created || known && Older(old.version, object.GetResourceVersion()) {
		next := c.entryFor(object)
		next.reread = old.reread
		c.store(keyOf(object), next, object)
	}
}

// AssumeDeleted hides an object that is known to be gone.
func (c *Cache[V]) AssumeDeleted(object metav1.Object) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if old, known := c.entry(keyOf(object)); known && old.uid == object.GetUID() {
		c.store(keyOf(object), &entry[V]{uid: old.uid, version: old.version, gone: true}, nil)
	}
}

// Reread takes an object from read, which returns nil if there is none, unless the watch brings news
// of it meanwhile. It is for a caller that cannot wait for the watch, which may be dead.
func (c *Cache[V]) Reread(key Key, read func() (metav1.Object, error)) error {
	before, _ := c.entry(key)
	object, err := read()
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	old, known := c.entry(key)
	switch {
	case old.written != before.written:
	case object == nil && known:
		c.store(key, &entry[V]{uid: old.uid, version: old.version, gone: true}, nil)
	case object != nil && object.GetResourceVersion() != old.version:
		next := c.entryFor(object)
		next.reread = next.version
		c.store(key, next, object)
	}
	return nil
}

// Ahead reports whether Reread has shown an edit of an object that the watch has yet to reach.
// Earlier edits of other objects may then be missing.
func (c *Cache[V]) Ahead(key Key) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return Older(c.position, c.entries[key].reread)
}
