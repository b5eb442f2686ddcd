package service

import (
	"context"
	"time"

	"golang.org/x/sys/windows/svc"
)

// stopWithin is what the service manager is told that a clean stop may take.
const stopWithin = 30 * time.Second

// Run calls the program, and returns its exit status. If the service manager has
// started the process, a request to stop ends the program's context.
func Run(ctx context.Context, program func(context.Context) int) int {
	if managed, err := svc.IsWindowsService(); err != nil || !managed {
		return program(ctx)
	}
	h := &handler{ctx: ctx, program: program}
	// The name is not looked at for a service that has its process to itself.
	if err := svc.Run("cellar", h); err != nil {
		return 1
	}
	return h.status
}

type handler struct {
	ctx     context.Context
	program func(context.Context) int
	status  int
}

// Execute implements [svc.Handler].
func (h *handler) Execute(_ []string, requests <-chan svc.ChangeRequest, report chan<- svc.Status) (ownCode bool, code uint32) {
	ctx, stop := context.WithCancel(h.ctx)
	defer stop()
	ended := make(chan int, 1)
	go func() { ended <- h.program(ctx) }()
	report <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptShutdown}
	for {
		select {
		case h.status = <-ended:
			return h.status != 0, uint32(h.status)
		case request := <-requests:
			switch request.Cmd {
			case svc.Interrogate:
				report <- request.CurrentStatus
			case svc.Stop, svc.Shutdown:
				report <- svc.Status{State: svc.StopPending, WaitHint: uint32(stopWithin.Milliseconds())}
				stop()
			}
		}
	}
}
