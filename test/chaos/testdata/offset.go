// hack/build-with-clock.sh adds this file to the standard library's package time.

package time

import "sync/atomic"

// clockOffset is added to Now, in seconds. Now cannot read the file itself: timers call it on the system stack.
var clockOffset atomic.Int64

func init() {
	read := func() {
		text, _ := readFile("tmp/clock-offset")
		seconds, _ := atoi(text)
		clockOffset.Store(int64(seconds))
	}
	read()
	go func() {
		for {
			Sleep(100 * Millisecond)
			read()
		}
	}()
}
