package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/terminal"
)

const recheckInterval = 2 * time.Second

// examination gathers the facts once and judges them.
type examination func(context.Context) (*report.Report, error)

// follow examines until nothing fails or the wait is over, and says on progress what it waits on.
// It returns the last examination that ran to its end.
func follow(ctx context.Context, examine examination, wait time.Duration, progress io.Writer) (*report.Report, error) {
	start := time.Now()
	r, err := examine(ctx)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	if err != nil || wait == 0 {
		return r, err
	}
	ctx, cancel := context.WithDeadline(ctx, start.Add(wait))
	defer cancel()
	var shown string
	for r.Status == report.Fail {
		// The cause has ages in it, so it is the check and its fix that mark a new step.
		failure := r.First(report.Fail)
		step := failure.ID
		if failure.Fix != nil {
			step += fmt.Sprint(failure.Fix.Commands)
		}
		if step != shown {
			shown = step
			_, _ = io.WriteString(progress, styleFor(progress).Waiting(time.Since(start), failure))
		}
		task.Wait(ctx, recheckInterval, nil)
		next, err := examine(ctx)
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			return nil, err
		}
		r = next
	}
	if shown != "" {
		_, _ = io.WriteString(progress, "\n")
	}
	return r, nil
}

func styleFor(out io.Writer) report.Style {
	return report.Style{Colour: terminal.TakesCodes(out) && os.Getenv("NO_COLOR") == ""}
}
