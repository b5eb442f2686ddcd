package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/setup"
)

// readLine waits for a line. It reports false at the end of the input, and after a signal.
func (a *app) readLine(ctx context.Context, prompt string) (line string, ok bool) {
	fmt.Fprint(a.stderr, prompt)
	typed := make(chan string, 1)
	go func() {
		line, _ := a.stdin.ReadString('\n') // Any error ends the input.
		typed <- line
	}()
	select {
	case line = <-typed:
	case <-ctx.Done():
	}
	if !a.atTerminal || line == "" {
		fmt.Fprintln(a.stderr)
	}
	return strings.TrimSpace(line), line != ""
}

// ask puts a question, until it gets one of the choices or an empty line.
func (a *app) ask(ctx context.Context, q setup.Question) int {
	a.say("")
	a.say("%s", q.Text)
	for i, choice := range q.Choices {
		a.say("  %d  %s", i+1, choice)
	}
	for ctx.Err() == nil {
		line, _ := a.readLine(ctx, "Type a number, or just Enter if you do not know: ")
		if line == "" {
			break
		}
		for i, choice := range q.Choices {
			if line == strconv.Itoa(i+1) || strings.EqualFold(line, choice) || len(choice) <= len("yes") && strings.EqualFold(line, choice[:1]) {
				return i
			}
		}
	}
	return -1
}

// watchJobs has a person do jobs in the app, one after another, and say what each was.
func (a *app) watchJobs(ctx context.Context, surveyed *setup.App) error {
	surveyed.BeginWatch(ctx)
	a.say("Do one job in the app, while nobody else works in it. Once it is saved, say what it was, such as")
	a.say("  transfer 500 L from T1 to T2      bottle 900 L      dip      undo")
	a.say("The more kinds of work you show, the more is mapped. An empty line ends this.")
	for {
		said, ok := a.readLine(ctx, "The job was: ")
		if !ok || said == "" {
			return ctx.Err()
		}
		changed, err := surveyed.Watch(ctx, said)
		switch {
		case errors.Is(err, setup.ErrUnknownWork):
			a.say("That is no work that init knows: %s.", err)
		case err != nil:
			return err
		case len(changed) == 0:
			a.say("No row has changed. Save the job in the app, and say it again.")
		default:
			a.say("It changed %s.", strings.Join(changed, ", "))
		}
	}
}
